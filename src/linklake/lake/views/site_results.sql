-- One row per seed's site in the newest crawl, even a failed one: whether it was seen `whole` or `partial`, or has `turned_away` the crawler or was `down`.
select site, result, why, pages, crawl_id
from _site_results([(select max(crawl_id) from crawls)])
where is_seed
order by is_seen, site
