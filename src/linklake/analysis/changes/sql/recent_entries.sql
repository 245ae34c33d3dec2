-- One row per entry of the history that was seen in the last {seconds} seconds, or that the crawls ({kept}) saw last.
-- The first version that is left loses its edits, which quote the one before.
with recent as not materialized (
    select *, last_seen >= now() - to_seconds({seconds}) or is_current and last_crawl in ({kept}) as is_recent
    from history_entries
),

pages_left as (
    select url, min(first_seen) as oldest from recent where entry = 'page' and is_recent group by url
)

select * exclude (is_recent, oldest) replace (if(first_seen > oldest, edits, null) as edits)
from recent
left join pages_left using (url)
where entry = 'crawl' or oldest is not null and (is_recent or entry = 'link' and is_current)
