-- One row per URL that a crawl saw, over all crawls.
select crawl_id, url, host, depth, parent_url, via, state, reason, detail
from _urls
where not live and crawl_id in (from _published)

union all

select crawl_id, url, host, depth, parent_url, via, state, reason, detail from _paths
