-- One row per host in the latest crawl, with the pause that it was owed and the shortest that it got, in seconds.
with timed as (
    select
        host, status, elapsed_ms, pause,
        max(epoch_us(started_at) + 1000 * elapsed_ms) over before as last_reply,
        (epoch_us(started_at) - last_reply) / 1e6 as gap
    from requests
    window before as (partition by host order by started_at rows between unbounded preceding and 1 preceding)
),

asked as (
    select
        host,
        count(*) as requests,
        coalesce(min(pause) filter (gap is not null), min(pause)) as pause,
        min(greatest(0, gap)) filter (gap is not null) as shortest_pause,
        count(*) filter (gap is not null and greatest(0, gap) < timed.pause) as pauses_cut_short,
        count(*) filter (status in (429, 503)) as throttled,
        median(elapsed_ms) filter (status is not null) as median_latency_ms
    from timed
    group by host
),

-- Of a host without rows in `requests`, its pages tell this much.
fetched as (
    select
        host,
        sum(attempts)::bigint as requests,
        count(*) filter (status in (429, 503)) as throttled,
        median(elapsed_ms) filter (status is not null) as median_latency_ms
    from pages
    anti join asked using (host)
    where reused is not true
    group by host
),

states as (
    select host, case
        when bool_or(state = 'pending') then 'pending'
        when bool_or(reason = 'host_down') then 'down'
        when bool_or(reason = 'robots_unreachable') then 'unreachable'
    end as state
    from urls
    group by host
)

select * replace (coalesce(state, 'done') as state)
from (from asked union all by name from fetched)
left join states using (host)
