-- One row per URL to which the pages in `_sources` give a better path than the frontier has.
with sources as (
    select url as parent_url, place, depth, hops, listing, priority, turn from _sources
),

followed as (
    select source_url as parent_url, target_url, target_host, kind, position, nofollow
    from {links}
    where kind in ({kinds})
),

steps as (
    select
        *,
        -- These cost no depth: the target takes its source's level and place.
        kind in ('redirect', 'sitemap_file', 'feed') as free
    from followed
    join sources using (parent_url)
),

best as (
    select
        target_url as url,
        any_value(target_host) as host,
        min({{
            'barred': (nofollow and {obey_nofollow}) or (free and hops >= {max_hops}),
            'depth': if(free, depth, depth + 1),
            'hops': if(free, hops + 1, 0),
            'late': free and not priority,
            'turn': if(free, turn, (place << 24) + (hops << 19) + position),
            'parent_url': parent_url,
            'via': kind,
            'listing': kind in ('sitemap_file', 'feed') or (kind = 'redirect' and listing)
        }}) as path
    from steps
    group by target_url
)

select
    best.url, best.host, path.depth, path.hops, path.via, path.parent_url, path.barred, path.listing, path.turn,
    path.hops > 0 and not path.late as priority
from best
left join frontier as known on known.key = md5_number(best.url)
where {is_better}
