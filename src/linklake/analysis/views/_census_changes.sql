-- One row per change of a site between two censuses. With `by_site`, between each site's last two full crawls.
create temp macro _census_changes(old_id, new_id, by_site) as table
with ids as materialized (
    select if(by_site, (select list_distinct(list(old_crawl) || list(new_crawl)) from _attempts), [old_id, new_id])
),

-- Only directives, in one spelling. A comment often holds the time at which the file was made.
robots as (
    select
        crawl_id, site as _site,
        [
            upper(line[1]) || lower(regexp_extract(line, '^.([\w-]*)', 1)) || rtrim(regexp_replace(line, '^[\w-]+\s*:?\s*', ': '))
            for line in [trim(split_part(written, '#', 1), e' \t') for written in regexp_split_to_array(coalesce(text, ''), '[\r\n]+')]
            if regexp_matches(line, '^[\w-]+(\s*:|\s+[/*])')
        ] as robots
    from all_site_files
    where name = 'robots.txt' and found is not null and crawl_id in (select unnest((from ids)))
),

sites as materialized (
    select
        _seed, crawl_id, state, failure, final_url, cert_expires_at, robots, started_at,
        map_from_entries(list_transform(_versions, lambda found: (found.technology, coalesce(found.version, '')))) as versions,
        if(state = 'moved', regexp_replace(host, '^www\.', ''), domain) as home,
        state || coalesce(': ' || if(state = 'moved', final_url, failure), '') as outcome,
        crawl_id = if(by_site, new_crawl, new_id) as is_new
    from _census((from ids))
    join (select crawl_id, started_at from crawls) using (crawl_id)
    left join robots using (crawl_id, _site)
    left join _attempts on by_site and _attempts.site = site_of(_seed)
    where _seed is not null and (not by_site or crawl_id in (old_crawl, new_crawl))
    qualify row_number() over (partition by crawl_id, _seed order by position) = 1
),

pairs as materialized (
    select new._seed as url, old, new
    from (from sites where is_new) as new
    left join (from sites where not is_new) as old using (_seed)
)

select
    url,
    case
        when new.state in ('unreachable', 'error') and old.state not in ('unreachable', 'error') then 'died'
        when new.state in ('moved', 'parked', 'blocked') then new.state
        when old.state in ('unreachable', 'error') and new.state = 'live' then 'revived'
        else 'state_changed'
    end as change,
    old.outcome as before,
    new.outcome as after
from pairs
where old.state <> new.state or (old.state = 'moved' and new.state = 'moved' and old.home <> new.home)

union all

from (
    select url, 'technology_changed', _other_technologies(old.versions, new.versions) as before, _other_technologies(new.versions, old.versions) as after
    from pairs
    where old.home = new.home and old.versions is not null and new.versions is not null
)
where coalesce(before, after) is not null

union all

select url, 'robots_changed', _other_lines(old.robots, new.robots), _other_lines(new.robots, old.robots)
from pairs
where old.robots <> new.robots and old.home = new.home

union all

select url, 'cert_expiring', null, strftime(new.cert_expires_at at time zone 'UTC', 'ends %Y-%m-%d %H:%M UTC')
from pairs
where new.state <> 'unreachable' and epoch(new.cert_expires_at) < epoch(new.started_at) + 14 * 86400
