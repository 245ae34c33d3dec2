-- One row per page of an unfinished crawl, with the shortest path so far. One that may fall outside a budget is left out.
select pages.* exclude (filename, listing, provisional, declarations) replace (
    coalesce(paths.depth, pages.depth) as depth,
    coalesce(paths.parent_url, pages.parent_url) as parent_url,
    coalesce(paths.place, pages.place) as place,
    coalesce(paths.hops, pages.hops) as hops
)
from _live_pages as pages
left join _paths(true) as paths on paths.crawl_id = pages.crawl_id and paths.url = pages.url
where pages.provisional is not true or paths.state = 'fetched'
