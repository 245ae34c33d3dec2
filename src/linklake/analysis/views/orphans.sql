-- One row per URL that is in a sitemap, but that no chain of links reaches from a seed.
-- A site has none if the crawl left out a page that links lead to, since that may hold the link.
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
),

cut_short as (
    select site_of(url)
    from urls
    semi join reached on page = hash(url)
    where state = 'pending' or reason in ('max_depth', 'max_pages', 'max_pages_per_host', 'host_down', 'crawl_delay')
        or url in (select url from pages where _turned_away(status, headers) is not null or scripts = 'needed' and status = 200)
)

select url from listed anti join reached on page = hash(url) where site_of(url) not in (from cut_short)
