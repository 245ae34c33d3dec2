-- One row per URL that is in a sitemap, but that no chain of links reaches from a seed.
with recursive listed as materialized (
    select distinct target_url as url from links where kind = 'sitemap'
),

steps as materialized (
    select distinct hash(source_url) as source, hash(target_url) as target
    from links
    where kind in ('a', 'next', 'frame', 'redirect', 'refresh') and exists (from listed)
),

reached as (
    select hash(url) as page from pages where parent_url is null
    union
    select target from reached join steps on source = page
)

select url from listed anti join reached on page = hash(url)
