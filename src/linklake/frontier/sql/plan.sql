-- One row per URL of the next round, in queue order. Nothing here sorts the whole level, which may be huge.
with waiting as not materialized (  -- scanning twice is quicker than a copy
    select rowid as id, host, turn - (priority::bigint << 62) as rank, hops, key
    from frontier
    where state = 'pending' and depth = {depth} and hops <= {hops}
),

-- `rank` alone is quicker to compare, and cuts the level down to little more than the round.
-- min(x, n) reserves n slots for each group, so only the hosts with more than n URLs get one, and only a few of them.
large_hosts as (
    select host from waiting group by host having count(*) > {host_limit}
    order by count(*) desc limit {most_slots} // {host_limit}
),

cutoffs as (
    select host, list_max(min(rank, {host_limit})) as cutoff from waiting semi join large_hosts using (host) group by host
),

fronts as (
    select *, row_number() over (partition by host order by rank, hops, key) as place_at_host
    from waiting
    left join cutoffs using (host)
    where cutoff is null or rank <= cutoff
),

planned as (
    select id, rank, hops, key, place_at_host
    from fronts
    left join ({spent}) using (host)
    where place_at_host + coalesce(spent, 0) <= {host_budget}
    order by rank, hops, key
    limit {limit}
)

select url, host, depth, parent_url, place, planned.hops, via, listing
from (from planned where place_at_host <= {share}) as planned
join frontier on frontier.rowid = planned.id
join places using (rank)
order by rank, planned.hops, planned.key
