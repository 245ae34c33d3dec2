-- One row per site whose start page is worth a visit, with the time since which it has waited.
with crawled as (
    select unnest([site, redirects_to]) as site from sites where crawl_enabled
),

named as (
    select target_site as site, first_seen from site_links semi join crawled on crawled.site = source_site

    union all

    select site_of(version) as site, first_seen
    from (
        select unnest(map_values(alternate_languages)) as version, first_seen
        from sites
        where allowed is not false and (visited_at is not null or site in (from crawled))
    )
)

select site, greatest(min(named.first_seen), max(visited_at) + to_seconds({revisit_interval})) as since
from named
left join sites using (site)
where crawl_enabled is not true
group by site
having since <= now()
order by since, count(*) desc, site
