-- One row per URL that a crawl saw, over all crawls.
select crawl_id, url, host, depth, parent_url, via, state, reason, detail
from _urls
where not live and crawl_id in (from _published)

union all

-- A page is stored a moment before the frontier records it.
select crawl_id, url, host, depth, parent_url, via, if(stored, 'fetched', state), reason, detail
from _frontier
left join (select crawl_id, url, true as stored from _pages where live) using (crawl_id, url)
