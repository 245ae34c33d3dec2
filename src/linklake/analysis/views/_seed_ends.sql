-- One row per seed of these crawls, as it was given, with the URL at which its redirects end, and what became of that.
-- `temporary` is the status of a redirect on the way that is not permanent.
create temp macro _seed_ends(crawl_ids) as table
with recursive starts as materialized (
    from _starts(crawl_ids)
),

answers as materialized (
    select crawl_id, url, status, error, coalesce(redirect_url, refresh_url) as redirect_url, status_with_cookies
    from all_pages
    left join _refreshes(crawl_ids) using (crawl_id, url)
    where depth = 0 and crawl_id in (select unnest(crawl_ids))
),

unfetched as (
    select crawl_id, url, coalesce(reason, state) as reason, detail
    from all_urls
    where depth = 0 and crawl_id in (select unnest(crawl_ids)) and state <> 'fetched'
),

steps as (
    select distinct crawl_id, url, url as reached, []::varchar[] as passed, null::integer as with_cookies,
        null::integer as temporary
    from starts

    union all

    select steps.crawl_id, steps.url, redirect_url, list_append(passed, reached), least(with_cookies, status_with_cookies),
        coalesce(temporary, if(status in (302, 303, 307), status, null))
    from steps
    join answers on answers.crawl_id = steps.crawl_id and answers.url = steps.reached
    where redirect_url is not null and not list_contains(passed, reached) and len(passed) < 100
),

ends as (
    select crawl_id, url, arg_max(reached, len(passed)) as reached, bool_or(list_contains(passed, reached)) as is_loop,
        min(with_cookies) filter (with_cookies < 300) as with_cookies, max(len(passed)) as redirects, max(temporary) as temporary
    from steps
    group by crawl_id, url
)

select
    crawl_id, position, input, seed, domain, url as start_url, reached, is_loop, with_cookies, status, error, detail,
    redirects, temporary,
    if(is_fetched or seed is null, null, coalesce(reason, 'pending')) as reason
from starts
left join ends using (crawl_id, url)
left join (select crawl_id, url as reached, status, error, true as is_fetched from answers) using (crawl_id, reached)
left join (select crawl_id, url as reached, reason, detail from unfetched) using (crawl_id, reached)
