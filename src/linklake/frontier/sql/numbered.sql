-- One row per good page whose number is certain, in crawl order: under bfs, those before the first pending URL.
with queue as (
    select url, state, (depth, not priority, turn, hops, key) as position from frontier
)

select url, fetched_at, part, content_hash
from good_pages
join queue using (url)
where {dfs} or coalesce(position < (select min(position) from queue where state = 'pending'), true)
order by if({dfs}, place, 0), position
limit {limit}
