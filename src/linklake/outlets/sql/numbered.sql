-- One row per good page whose number is certain, in visit order: under bfs, those before the first pending URL.
with queue as (
    select url, state, (depth, not priority, turn, hops, key) as spot from frontier
)

select {entry}, part, content_hash
from good_pages
join queue using (url)
where {dfs} or coalesce(spot < (select min(spot) from queue where state = 'pending'), true)
order by if({dfs}, place, 0), spot
limit {limit}
