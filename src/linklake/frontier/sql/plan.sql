-- One row per URL of the next round, in queue order.
with level as (
    select rowid as id, host, hops, state, priority, turn, hash(url) as tiebreak
    from frontier
    where depth = {depth} and (not barred or state = 'pending')
),

waiting as (
    select id, host, {order} as queue_key
    from level
    where state = 'pending' and hops <= {hops}
),

affordable as (
    select id, queue_key, row_number() over (partition by host order by queue_key) as place_at_host, host
    from waiting
    qualify place_at_host <= {host_limit}
),

planned as (
    select id, queue_key, place_at_host
    from affordable
    left join ({spent}) using (host)
    where place_at_host + coalesce(spent, 0) <= {host_budget}
    order by queue_key
    limit {limit}
),

-- Over the whole level, so that a place does not depend on how the level was cut into rounds.
places as (
    select priority, turn, row_number() over (order by priority desc, turn) - 1 as place
    from (select distinct priority, turn from level)
)

select url, host, depth, parent_url, place, hops, via, listing
from planned
join frontier on frontier.rowid = planned.id
join places using (priority, turn)
where place_at_host <= {share}
order by queue_key
