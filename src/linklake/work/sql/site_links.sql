-- One row per site and other site that it links to.
with by_text as (
    select
        site_of(source_url) as source_site,
        site_of(target_url) as target_site,
        text,
        count(*) as links,
        min(fetched_at) as first_seen,
        max(fetched_at) as last_seen
    from {links} as links
    join (select url as source_url, fetched_at from {pages}) using (source_url)
    where kind = 'a' and source_site <> target_site
    group by all
)

select
    source_site,
    target_site,
    {crawl_id} as crawl_id,
    sum(links)::bigint as links,
    coalesce(min_by(text, (-by_text.links, text), 10) filter (text is not null), []) as texts,
    min(first_seen) as first_seen,
    max(last_seen) as last_seen
from by_text
group by all
