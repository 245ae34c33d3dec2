-- One row per place in a level's queue. It spans the level, so a place does not depend on how rounds are cut.
select rank, row_number() over (order by rank) - 1 as place
from (select distinct turn - (priority::bigint << 62) as rank from frontier where depth = {depth} and not barred)
