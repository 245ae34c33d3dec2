-- One row per monitored site's seed, as its last full crawl found it. See docs/census.md.
select * exclude (crawl_id, position, _seed, _site, _versions), position, crawl_id
from _census((select list(distinct new_crawl) from _attempts))
where (crawl_id, site_of(_seed)) in (select (new_crawl, site) from _attempts join sites using (site) where crawl_enabled)
order by crawl_id, position
