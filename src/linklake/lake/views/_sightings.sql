-- One row per page that a crawl requested, and per page and other host that it links to.
select crawl_id, domain, host, url as seen_on, fetched_at from all_pages

union all

select crawl_id, target_domain, target_host, source_url, fetched_at
from (select distinct crawl_id, source_url, target_domain, target_host from all_links where source_host <> target_host)
join (select crawl_id, url as source_url, fetched_at from all_pages) using (crawl_id, source_url)
