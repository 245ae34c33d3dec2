-- One row per seed that gave no page, with the cause. Unlike the other views, it shows a failed crawl too.
with recursive newest as (
    select max(crawl_id) as crawl_id, arg_max(kind, crawl_id) <> 'crawl' as is_monitored from crawls
),

seeds as materialized (
    select url, max(crawl_id) as crawl_id
    from (
        select unnest(seeds) as url, crawls.crawl_id
        from crawls, newest
        where if(is_monitored, kind = 'full', crawls.crawl_id in (newest.crawl_id, (from _latest)))
    )
    group by url
),

ids as materialized (
    select list(distinct crawl_id) from seeds
),

outcomes as materialized (
    select
        crawl_id, url, coalesce(redirect_url, refresh_url) as redirect_url, status_with_cookies,
        case
            when _turned_away(status, headers) is not null then 'status ' || status || ', ' || _turned_away(status, headers)
            when status is null or status < 400 and (status >= 300 or size = 0) and error is not null then coalesce(error, 'no answer')
            when status >= 300 and redirect_url is null then 'status ' || status
        end as failure
    from all_pages
    left join _refreshes((from ids)) using (crawl_id, url)
    where crawl_id in (select crawl_id from seeds) and (failure is not null or coalesce(redirect_url, refresh_url) is not null)

    union all

    -- A seed that a budget or the block list leaves out has not failed.
    select crawl_id, url, null, null, concat_ws(': ', reason, detail)
    from all_urls
    where depth = 0 and crawl_id in (select crawl_id from seeds)
        and state = 'skipped' and reason not in ('max_pages', 'max_pages_per_host', 'blocked')
),

steps as (
    select distinct crawl_id, url as seed, url, []::varchar[] as passed
    from _starts((from ids)) semi join (select crawl_id, url as seed from seeds) using (crawl_id, seed)

    union all

    select crawl_id, seed, redirect_url, list_append(passed, url)
    from steps
    join outcomes using (crawl_id, url)
    where redirect_url is not null and not list_contains(passed, url) and len(passed) < 100
)

select
    seed as url,
    max(case
        when list_contains(passed, steps.url) then 'redirect loop'
        when steps.url = seed then failure
        else 'redirects to ' || steps.url || ': ' || failure
    end) as cause
from steps
join outcomes using (crawl_id, url)
group by seed
having cause is not null and coalesce(min(status_with_cookies) >= 300, true)
