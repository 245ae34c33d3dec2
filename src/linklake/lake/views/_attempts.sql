-- One row per site that monitor has begun a full crawl of, with the last two, whatever came of them.
select site, max(crawl_id, 2)[2] as old_crawl, max(crawl_id) as new_crawl
from (select distinct crawl_id, site_of(unnest(seeds)) as site from crawls where kind = 'full')
group by site
