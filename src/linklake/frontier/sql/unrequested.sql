-- One row per pending URL that has not been sent to a fetcher. It is `ready` if it may be, budgets aside.
with pending as not materialized (
    select key, url, host, depth, parent_url, hops, via, listing, priority, turn, check_only, waits, {is_due} as is_due
    from frontier
    where state = 'pending'

    union all

    select key, url, host, depth, parent_url, hops, via, listing, priority, turn, check_only, waits, false
    from ahead
    where state = 'pending'
)

select
    *,
    ((not is_due)::hugeint << 120) + (check_only::hugeint << 115)
        + (depth::hugeint << 80) + (hops::hugeint << 70) + level_turn_of(turn, priority) as crawl_turn,
    is_due or waits is not true as ready
from pending
anti join (select key from answered union all select md5_number(url) from _sent) as requested using (key)
