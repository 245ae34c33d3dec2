-- One row: the number of the last crawl before the newest whose seeds are related to its own, or null.
-- Two crawls are related if they share a seed, or a page on a site that both started from.
-- A census has start pages alone, of many sites, so only another census is compared with it.
create temp macro _previous_of(url_map) as table
with seeded as (
    select crawl_id, unnest(seeds) as url from crawls
),

start_sites as (
    select distinct crawl_id, site_of(url) as site from all_pages where depth = 0
),

own_urls as (
    select crawl_id, _mapped(url, url_map) as url from seeded
    union all
    select crawl_id, _mapped(url, url_map)
    from (select crawl_id, url, site_of(url) as site from all_pages)
    semi join start_sites using (crawl_id, site)
),

censuses as (
    select crawl_id from crawls where (settings ->> 'only_census') = 'true'
),

related as (
    select distinct crawl_id
    from own_urls
    semi join (select url from own_urls where crawl_id = (from _newest)) using (url)
)

select if(bool_or(state <> 'failed'), max(crawl_id), null) as crawl_id
from crawls
semi join related using (crawl_id)
where kind = 'crawl' and crawl_id < (from _newest) and (crawl_id not in (from censuses) or (from _newest) in (from censuses))
