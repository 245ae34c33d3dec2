-- One row per HTTP request, over all crawls.
select * exclude (filename) from (from _requests union all from _live_requests)
