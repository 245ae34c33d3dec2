-- One row per site, with the two crawls in which it is compared.
create temp macro _pairs(old_id, new_id, by_site) as table
select site, max(crawl_id, 2)[2] as old_crawl, max(crawl_id) as new_crawl
from full_crawls
where by_site
group by site

union all

select distinct site_of(url), old_id, new_id from all_pages where crawl_id in (old_id, new_id) and not by_site
