-- One row per monitored site, with the result of its last full crawl.
select site, result, why, pages, crawl_id
from _site_results((select list(distinct new_crawl) from _attempts))
semi join (select site, new_crawl as crawl_id from _attempts) using (site, crawl_id)
where site in (select site from sites where crawl_enabled)
order by is_seen, site
