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
),

-- After a failure, each wait is longer than all before it together.
visits as (
    select site, crawl_enabled,
        visited_at + to_seconds(least({revisit_interval}, {first_retry} + epoch(visited_at - failing_since))) as due_at
    from sites
)

select site, greatest(min(first_seen), max(due_at)) as since
from named
left join visits using (site)
where crawl_enabled is not true
group by site
having since <= now()
order by since, count(*) desc, site
