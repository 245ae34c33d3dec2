-- One row per seed of the newest crawl, as it was given, with where its redirects end.
-- A row with `expected` also has a problem if it ends elsewhere, or gets there by other than one permanent redirect.
with expectations as (
    select crawl_id, generate_subscripts(seed_expected, 1) as position, unnest(seed_expected) as expected
    from crawls semi join _last_given using (crawl_id)
),

judged as (
    select *, expected is not null and not is_loop as is_compared, case
        when seed is null then 'not a URL'
        when with_cookies is not null then null
        when is_loop then 'redirect loop'
        when reason is not null then concat_ws(': ', reason, detail)
        when status >= 400 then 'status ' || status
        else error
    end as failure,
    -- A path holds on the seed's site with either scheme, and with or without www.
    if(expected ^@ '/', site_of(start_url) || expected, expected) as expected_url,
    reached = expected or (_site_name(reached) = _site_name(start_url) and reached = site_of(reached) || expected) as is_there
    from _seed_ends([(from _last_given)])
    left join expectations using (crawl_id, position)
)

select
    position,
    input,
    start_url as url,
    if(is_loop, null, reached) as final_url,
    coalesce(with_cookies, status) as status,
    nullif(concat_ws(
        '; ',
        failure,
        case
            when not regexp_matches(expected, '^(https?://|/$|/[^/])') then 'expected is no URL: ' || expected
            -- Without an answer, the last URL may yet redirect.
            when is_compared and status is not null and not is_there then 'ends elsewhere: expected ' || expected_url
        end,
        if(is_compared, 'temporary redirect: status ' || temporary, null),
        if(is_compared and redirects > 1, 'redirect chain: ' || redirects || ' redirects', null)
    ), '') as problem
from judged
order by position
