-- One row per seed of the newest crawl, as it was given, with where its redirects end.
-- A failed crawl counts too, or a list of dead URLs would show the results of the list before it.
with recursive crawl as (
    -- The crawls of monitor and of version 0.1 have only their distinct URLs.
    select crawl_id, coalesce(seed_inputs, seeds) as inputs, coalesce(seed_urls, seeds) as addresses
    from crawls
    order by kind = 'crawl' desc, crawl_id desc
    limit 1
),

given as (
    select generate_subscripts(inputs, 1) as position, unnest(inputs) as input, unnest(addresses) as url from crawl
),

answers as (
    select url, status, error, redirect_url, status_with_cookies
    from all_pages
    where crawl_id = (select crawl_id from crawl)
),

unfetched as (
    select url, concat_ws(': ', coalesce(reason, state), detail) as why
    from all_urls
    where crawl_id = (select crawl_id from crawl) and state <> 'fetched'
),

steps as (
    select distinct url, url as reached, []::varchar[] as passed, null::integer as with_cookies from given

    union all

    select steps.url, redirect_url, list_append(passed, reached), least(with_cookies, status_with_cookies)
    from steps
    join answers on answers.url = steps.reached
    where redirect_url is not null and not list_contains(passed, reached) and len(passed) < 100
),

ends as (
    select url, arg_max(reached, len(passed)) as reached, bool_or(list_contains(passed, reached)) as is_loop,
        min(with_cookies) filter (with_cookies < 300) as with_cookies
    from steps
    group by url
)

select
    position,
    input,
    given.url,
    if(is_loop, null, reached) as final_url,
    coalesce(with_cookies, answers.status) as status,
    case
        when given.url is null then 'not a URL'
        when with_cookies is not null then null
        when is_loop then 'redirect loop'
        when answers.url is null then coalesce(why, 'pending')
        when answers.status >= 400 then 'status ' || answers.status
        else error
    end as problem
from given
left join ends on ends.url = given.url
left join answers on answers.url = ends.reached
left join unfetched on unfetched.url = ends.reached
order by position
