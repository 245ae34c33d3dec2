-- One row per place in a level's queue.
select rank, row_number() over (order by rank) - 1 as place
from (select distinct rank_of(turn, priority) as rank from frontier where {level} and not barred)
