-- One row per published crawl that asked alike, and is among the last two of its depth in which one of the seeds answered.
with alike as (
    select crawl_id, settings ->> 'max_depth' as max_depth
    from _crawls
    semi join (from _differing where is_alike) using (crawl_id)
    where kind = {kind}
),

-- A bare domain may have answered over http, or with www.
seeds as (
    select regexp_replace(url, '^https?://(www\.)?', '') as seed from _seeds
)

select distinct unnest(max(crawl_id, 2)) as crawl_id
from (select crawl_id, regexp_replace(url, '^https?://(www\.)?', '') as seed from _pages where depth = 0 and status < 400)
semi join seeds using (seed)
join alike using (crawl_id)
group by seed, max_depth
