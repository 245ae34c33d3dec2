-- One row per host with unrequested URLs, for the hosts that come first. `remaining` are within its budget,
-- and `ready` of those may be requested now.
with waiting as (
    select
        host,
        count(*) as urls,
        count(*) filter (is_due) as due,
        count(*) filter (ready and crawl_turn <= {last_turn}) as ready,
        min(crawl_turn) filter (ready) as first
    from {unrequested}
    group by host
),

used as (
    select host, count(*) as pages
    from (
        select host from frontier where state = 'fetched'
        union all select host from answered where part is not null
        union all select host from _sent
    )
    where {has_host_budget}
    group by host
),

hosts as (
    select host, first, urls, ready, greatest(due, least(urls, {host_budget} - coalesce(pages, 0))) as remaining
    from waiting
    left join used using (host)
)

select host, urls, least(ready, remaining) as ready, remaining, (select sum(remaining) from hosts) as total
from hosts
where remaining > 0
order by first nulls last
limit {limit}
