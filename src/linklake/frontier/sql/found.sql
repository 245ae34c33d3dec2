-- One row per URL to which the pages in `_sources` give a better path than the frontier has.
with sources as (
    select url as parent_url, place, depth, hops, listing, check_only, priority, turn from _sources
),

followed as (
    select source_url as parent_url, target_url, target_host, kind, position, nofollow, tag, {logs_out} as logs_out,
        kind = 'refresh' and rel is null as is_refresh
    from {links}
    where kind in ({kinds})
),

-- On a start page, a meta refresh counts as a redirect.
sourced as (
    select * replace (if(is_refresh and depth = 0, 'redirect', kind) as kind, nofollow and not (is_refresh and depth = 0) as nofollow)
    from followed
    join sources using (parent_url)
),

steps as (
    select
        *,
        -- These cost no depth: the target takes its source's level and place.
        kind in ('redirect', 'sitemap_file', 'feed') or tag is not distinct from 'css' as free,
        check_only or kind in {checked_kinds} as checks
    from sourced
    where not check_only or kind = 'redirect' or tag = 'css'
),

best as (
    select
        target_url as url,
        any_value(target_host) as host,
        min({{
            'barred': (nofollow and {obey_nofollow} and not checks) or (free and hops >= {max_hops}),
            'grade': grade_of(checks, if(free, depth, depth + 1)),
            'depth': if(free, depth, depth + 1),
            'hops': if(free, hops + 1, 0),
            'late': free and not priority,
            'turn': if(free, turn, (place << 24) + (hops << 19) + position),
            'parent_url': parent_url,
            'via': if(logs_out, 'logout', kind),
            'listing': kind in ('sitemap_file', 'feed') or (kind = 'redirect' and listing)
        }}) as path
    from steps
    group by target_url
)

select
    best.url, best.host, path.depth, path.hops, path.via, path.parent_url, path.barred, path.listing, path.turn,
    path.grade = 1 as check_only, path.hops > 0 and not path.late as priority
from best
left join frontier as known on known.key = md5_number(best.url)
where {is_better}
