-- One row per URL of an unfinished crawl, with the shortest path so far.
-- `only_stored` leaves out the URLs without a page, which may be a thousand times as many.
create temp macro _paths(only_stored) as table
with settled_log as (
    from _live_urls where not only_stored or url in (select url from _live_pages)
),

ahead_log as (
    from _live_ahead where not only_stored or url in (select url from _live_pages)
),

settled as (
    from _latest_rows(settled_log)
),

shorter as (
    select ahead.*
    from _latest_rows(ahead_log) as ahead
    left join settled using (crawl_id, key)
    where not ahead.provisional and (
        settled.key is null
        or settled.state <> 'fetched'
        and (ahead.barred, ahead.check_only, ahead.depth, ahead.hops)
            < (settled.barred, settled.check_only, settled.depth, settled.hops)
    )
),

-- A page is stored a moment before the frontier records it.
stored as (
    select crawl_id, url, true as is_stored from _live_pages where provisional is not true
)

select * exclude (is_stored) replace (
    if(is_stored, 'fetched', state) as state,
    if(is_stored, null, reason) as reason,
    if(is_stored, null, detail) as detail
)
from (from settled anti join shorter using (crawl_id, key) union all from shorter)
left join stored using (crawl_id, url)
