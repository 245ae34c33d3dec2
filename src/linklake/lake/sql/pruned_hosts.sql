-- One row per host that these crawls saw, or those that were pruned before.
select
    host,
    domain,
    min(first_seen) as first_seen,
    max(last_seen) as last_seen,
    arg_min(first_seen_on, (first_seen, first_seen_on)) as first_seen_on
from (
    select host, domain, first_seen, last_seen, first_seen_on from pruned_hosts
    union all
    select host, domain, fetched_at, fetched_at, seen_on from _sightings where crawl_id in ({crawls})
)
group by host, domain
