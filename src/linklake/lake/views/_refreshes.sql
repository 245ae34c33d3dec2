-- One row per start page of these crawls whose meta refresh counts as a redirect.
create temp macro _refreshes(crawl_ids) as table
with start_urls as materialized (
    select crawl_id, url from all_urls where depth = 0 and crawl_id in (select unnest(crawl_ids))
)

select crawl_id, source_url as url, target_url as refresh_url
from (select crawl_id, source_url, target_url from all_links where kind = 'refresh' and rel is null and source_url <> target_url)
semi join (select crawl_id, url as source_url from start_urls) using (crawl_id, source_url)
semi join (select crawl_id, url as target_url from start_urls) using (crawl_id, target_url)
