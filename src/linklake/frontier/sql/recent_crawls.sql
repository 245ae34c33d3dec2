-- One row per published crawl that is among the last two of its kind and depth for one of its seeds.
with seeded as (
    select crawl_id, kind, settings ->> 'max_depth' as max_depth, md5_number(unnest(seeds)) as seed
    from _crawls
    where state <> 'failed'
)

select distinct unnest(max(crawl_id, 2)) as crawl_id
from seeded
group by seed, kind, max_depth
