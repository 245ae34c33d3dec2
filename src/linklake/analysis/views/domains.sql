-- One row per domain that any crawl saw, crawled or not. The figures from pages to linked_domains are the latest crawl's.
with sightings as (
    select domain, host, first_seen, last_seen, first_seen_on from pruned_hosts
    union all
    select domain, host, fetched_at, fetched_at, seen_on from _sightings
),

seen as (
    select
        domain,
        count(distinct host) as hosts,
        min(first_seen) as first_seen,
        max(last_seen) as last_seen,
        arg_min(first_seen_on, (first_seen, first_seen_on)) as first_seen_on
    from sightings
    group by domain
),

crawled as (
    select
        domain,
        count(*) as pages,
        avg(coalesce(status >= 400, true)::integer) as error_share,
        sum(size) filter (content_hash is not null) as bytes,
        median(elapsed_ms) filter (status is not null) as median_latency_ms
    from pages
    group by domain
),

spoken as (
    select domain, list(lang order by count desc, lang) as languages
    from (select domain, lang, count(*) as count from pages where lang is not null and status = 200 group by all)
    group by domain
),

edges as materialized (
    select source_domain, target_domain from domain_links
)

select
    domain,
    nullif(regexp_extract(domain, '^[^.\[]+\.(.*[^.0-9][^.]*)$', 1), '') as tld,
    hosts,
    coalesce(crawled.pages, 0) as pages,
    error_share,
    coalesce(bytes, 0)::bigint as bytes,
    median_latency_ms,
    coalesce(languages, []) as languages,
    (select count(*) from edges where target_domain = domain) as linking_domains,
    (select count(*) from edges where source_domain = domain) as linked_domains,
    first_seen,
    last_seen,
    first_seen_on
from seen
left join crawled using (domain)
left join spoken using (domain)
