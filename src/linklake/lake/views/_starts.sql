-- One row per seed of these crawls, as it was given, with the URL at which it starts: the first of its tries that was not
-- silent, or else the one whose failure tells most. `passed_over` are the other tries that were silent.
create temp macro _starts(crawl_ids) as table
with seeds as materialized (
    from _seeds(crawl_ids)
),

tries as (
    select distinct crawl_id, seed, generate_subscripts(tries, 1) as number, unnest(tries) as url from seeds where is_bare
),

outcomes as (
    select
        crawl_id, seed, number, url,
        _is_silent(state, reason, detail, status) as is_silent,
        list_position(
            ['timeout', 'reset', 'bad_reply', 'tls', 'no_route', 'refused', null, 'proxy', 'dns_failure', 'no_such_name'],
            _failure(coalesce(error, regexp_replace(detail, '^\S+: ', '')))
        ) as vagueness  -- null for a bad certificate
    from tries
    join (from all_urls where depth = 0) using (crawl_id, url)
    left join (select crawl_id, url, status, error from all_pages where depth = 0) using (crawl_id, url)
),

chosen as (
    select
        crawl_id, seed, true as is_bare,
        arg_min(url, (is_silent, if(is_silent, coalesce(vagueness, 0), 0), number)) as url,
        bool_and(is_silent) as is_silent,
        list(url) filter (is_silent) as silent
    from outcomes
    group by crawl_id, seed
)

select
    crawl_id, position, input, seed, domain, coalesce(url, seed) as url, coalesce(is_silent, false) as is_silent,
    list_filter(coalesce(silent, []), lambda other: other <> chosen.url) as passed_over
from seeds
left join chosen using (crawl_id, seed, is_bare)
