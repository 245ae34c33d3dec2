-- One row per place in a level's queue.
select level_turn, row_number() over (order by level_turn) - 1 as place
from (select distinct level_turn_of(turn, priority) as level_turn from frontier where {level} and not barred)
