-- One row per seed's site in each of these crawls, and per other site that one of them had to give up.
-- `origins` are the site, those that its seeds redirect to, and their working forms with or without www.
-- `is_seen` is false if it is `turned_away` or `down`.
create temp macro _site_results(crawl_ids) as table
with recursive ids as materialized (
    select unnest(crawl_ids) as crawl_id
),

outcomes as (
    select crawl_id, url, depth, via, redirect_url, reason,
        coalesce(status < 300 and refusal is null, false) as is_good,
        case
            when reason in ('robots', 'crawl_delay') or reason = 'host_down' and (detail ^@ 'turned away' or detail ^@ 'Retry-After')
                or refusal is not null or status in (401, 403, 407, 451) then 'turned_away'
            when reason in ('host_down', 'robots_unreachable') or state = 'fetched' and coalesce(status >= 500, true) then 'down'
        end as failure,
        coalesce(regexp_replace(detail, '^turned away: ', ''), refusal, if(status >= 400, 'status ' || status, error), state) as why,
        case
            when state = 'pending' then 'pending'
            when reason in ('max_depth', 'max_pages', 'max_pages_per_host') then 'beyond ' || detail
            when state = 'fetched' and not is_clear then 'without a clear answer'
        end as gap
    from (from all_urls semi join ids using (crawl_id) where reason is distinct from 'scope' or depth = 0)
    left join (
        select crawl_id, url, status, error, redirect_url, _turned_away(status, headers) as refusal,
            _is_clear(status, headers, kind, error) as is_clear
        from all_pages semi join ids using (crawl_id)
    ) using (crawl_id, url)
),

starts as materialized (
    select * replace (coalesce(redirect_url, refresh_url) as redirect_url)
    from (from outcomes where depth = 0 and via in ('seed', 'redirect'))
    left join _refreshes(crawl_ids) using (crawl_id, url)
),

seeds as materialized (
    from _starts(crawl_ids) where seed is not null
),

chains as (
    -- Where no try of a bare domain was answered, any of them may be the one that worked before.
    select crawl_id, site_of(seed) as site, unnest(if(is_silent, list_append(passed_over, url), [url])) as url from seeds
    union
    select crawl_id, site, redirect_url from chains join starts using (crawl_id, url) where redirect_url is not null
),

origins as materialized (
    select crawl_id, site_of(url) as origin,
        count(*) filter (is_good) as pages,
        min((failure, why)) filter (reason in ('host_down', 'robots_unreachable')) as given_up,
        count(gap) as gaps,
        min(gap) as gap
    from outcomes
    group by all
),

other_forms as (
    select crawl_id, site, origin
    from (select crawl_id, site, replace(site_of(url), '://www.', '://') as bare from chains)
    join (
        select crawl_id, origin, replace(origin, '://www.', '://') as bare
        from origins
        anti join (select crawl_id, site_of(url) as origin from chains) using (crawl_id, origin)
        where pages > 0
    ) using (crawl_id, bare)
),

seeded as (
    select crawl_id, site, list(distinct origin) as origins,
        arg_min((failure, why), (failure is null, url)) filter (redirect_url is null and not is_good) as start
    from (select *, site_of(url) as origin from chains union all by name from other_forms)
    left join starts using (crawl_id, url)
    group by all
),

sites as (
    select crawl_id, site, true as is_seed, origins, start from seeded
    union all
    select crawl_id, origin, false, [origin], null
    from origins
    anti join (select crawl_id, unnest(origins) as origin from seeded) using (crawl_id, origin)
    anti join (select crawl_id, site_of(unnest(passed_over)) as origin from seeds) using (crawl_id, origin)
    where given_up is not null
),

summed as (
    select crawl_id, site, is_seed, origins, start,
        coalesce(sum(pages), 0)::bigint as pages, min(given_up) as given_up, coalesce(sum(gaps), 0) as gaps, min(gap) as gap
    from (select *, unnest(origins) as origin from sites) left join origins using (crawl_id, origin)
    group by all
)

select
    crawl_id,
    site,
    coalesce(given_up[1], if(pages = 0, coalesce(start[1], 'partial'), if(gaps > 0, 'partial', 'whole'))) as result,
    case
        when given_up is not null then given_up[2]
        when pages = 0 then coalesce(start[2], 'its seeds lead to no page')
        when gaps > 0 then gaps || if(gaps = 1, ' URL', ' URLs') || ' left open, such as one ' || gap
    end as why,
    pages,
    result in ('whole', 'partial') as is_seen,
    is_seed,
    origins
from summed
