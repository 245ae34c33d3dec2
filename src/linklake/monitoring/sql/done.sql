-- One row per crawl of monitor that has run since that time, with its sites.
select crawl_id, kind, state, list_sort(list_distinct([site_of(seed) for seed in seeds])) as sites, coalesce(pages, 0) as pages
from crawls
left join (
    select crawl_id, count(*) as pages, max(fetched_at) as last_fetch from all_pages
    where crawl_id in (select crawl_id from crawls where coalesce(finished_at >= '{since}', true))
    group by crawl_id
) using (crawl_id)
where kind <> 'crawl' and greatest(started_at, finished_at, last_fetch) >= '{since}'
order by crawl_id
