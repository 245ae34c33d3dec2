-- One row per URL that gave no page, directly or at the end of its redirects. It is broken, unless `why` says why we cannot tell.
with failed as (
    select url, status, error, _turned_away(status, headers) as why
    from pages
    where status is null or status >= 400 or (status >= 300 and error is not null) or why is not null

    union all

    select
        url,
        null,
        regexp_replace(detail, '^\S+: ', ''),
        if(_is_unreachable(reason, detail), null, detail)
    from urls
    where reason in ('robots', 'robots_unreachable', 'crawl_delay', 'host_down')
),

direct as (
    select * replace (coalesce(why, if(_lacks_intermediate(error), error, null)) as why)
    from failed
),

indirect as (
    select chains.url, direct.status, direct.error, direct.why, status_with_cookies
    from _chains as chains
    join direct on direct.url = chains.final_url

    union all

    select url, status, if(is_loop, 'redirect loop', 'too many redirects'), null, chains.status_with_cookies
    from _chains as chains
    join pages using (url)
    where is_loop or final_url in (select url from urls where reason = 'too_many_redirects')
)

from direct

union all

select url, status, error, coalesce(why, if(status_with_cookies < 400, 'it sets a cookie for a visit to another host', null))
from indirect
where coalesce(status_with_cookies >= 300, true)
