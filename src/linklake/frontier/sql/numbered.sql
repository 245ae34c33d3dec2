-- One row per good page whose number is certain, in crawl order: under bfs, those before the first pending URL.
with queue as (
    select url, state, (depth, not priority, turn, hops, key) as crawl_turn from frontier
)

select url, fetched_at, part, content_hash
from good_pages
join queue using (url)
where {dfs} or coalesce(crawl_turn < (select min(crawl_turn) from queue where state = 'pending'), true)
order by if({dfs}, place, 0), crawl_turn
limit {limit}
