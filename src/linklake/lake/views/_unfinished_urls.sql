-- One row per URL that an unfinished crawl saw.
select crawl_id, url, host, depth, parent_url, via, state, reason, detail from _paths(false)
