-- One row per URL to send now: the first `room` of each host in `_rooms`. Nothing here sorts all that is pending.
with waiting as not materialized (
    select key, host, crawl_turn, room, is_long
    from {unrequested}
    join _rooms using (host)
    where ready and crawl_turn <= {last_turn}
),

-- min(x, n) reserves n slots for each group, so the hosts with short queues must stay out of it.
cutoffs as (
    select host, list_max(min(crawl_turn, {share})) as cutoff from waiting where is_long group by host
),

chosen as (
    select key, crawl_turn
    from waiting
    left join cutoffs using (host)
    where cutoff is null or crawl_turn <= cutoff
    qualify row_number() over (partition by host order by crawl_turn, key) <= room
    order by crawl_turn, key
    limit {limit}
)

select url, host, depth, parent_url, hops, via, listing, is_due
from {unrequested}
semi join chosen using (key, crawl_turn)
order by crawl_turn, key
