-- One row per site that died, moved or otherwise changed since the census before, or whose certificate ends within 14 days.
with seeded as (
    select crawl_id, unnest(seeds) as url
    from crawls
    where crawl_id = (from _last_given) or (state = 'finished' and (settings ->> 'census') = 'true')
),

-- The last census that shares a seed with this one.
earlier as (
    select max(crawl_id) from seeded
    where crawl_id < (from _last_given) and url in (select url from seeded where crawl_id = (from _last_given))
)

from _census_changes((from earlier), (from _last_given), false)
