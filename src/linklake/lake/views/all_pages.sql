-- One row per URL that was requested in a crawl, over all crawls.
select * exclude (filename, live, provisional)
from _pages
where not live and crawl_id in (from _published)

union all

select pages.* exclude (filename, live, provisional) replace (
    coalesce(paths.depth, pages.depth) as depth,
    coalesce(paths.parent_url, pages.parent_url) as parent_url,
    coalesce(paths.place, pages.place) as place,
    coalesce(paths.hops, pages.hops) as hops
)
from (from _pages where live and crawl_id not in (from _published)) as pages
left join _paths as paths on paths.crawl_id = pages.crawl_id and paths.url = pages.url
where pages.provisional is not true or paths.state = 'fetched'
