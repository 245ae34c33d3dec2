-- One row per site and other site that it links to.
with outward as (
    select source_url, site_of(source_url) as source_site, site_of(target_url) as target_site, text
    from {links}
    where kind = 'a' and source_site <> target_site
),

by_text as (
    select source_site, target_site, text, count(*) as times, min(fetched_at) as first_seen, max(fetched_at) as last_seen
    from outward
    join (select url as source_url, fetched_at from {pages}) using (source_url)
    group by all
)

select
    source_site,
    target_site,
    {crawl_id} as crawl_id,
    sum(times)::bigint as links,
    coalesce(min_by(text, (-times, text), 10) filter (text is not null), []) as texts,
    min(first_seen) as first_seen,
    max(last_seen) as last_seen
from by_text
group by all
