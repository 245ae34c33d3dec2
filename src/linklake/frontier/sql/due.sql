-- One row per pending URL that the budgets cover even if every URL before it turns out to be a page.
with waiting as (
    select key, hash(host) as host_key, level_turn_of(turn, priority) as level_turn, hops
    from frontier
    where state = 'pending' and {step}
),

spent as (
    select hash(host) as host_key, count(*) as pages from frontier where state = 'fetched' group by all
),

within_host_budget as (
    select key, level_turn, hops
    from waiting
    left join spent using (host_key)
    qualify coalesce(pages, 0) + row_number() over (partition by host_key order by level_turn, hops, key) <= {host_budget}
)

select key from {candidates} {limit}
