-- One row: the number of the crawl whose changes `changes` shows. That is a failed one too, if one of its seeds has worked.
with seeded as (
    select crawl_id, state, unnest(seeds) as url from crawls where kind = 'crawl'
)

select greatest(max(crawl_id), (from _latest)) as crawl_id
from seeded
semi join (from seeded where state <> 'failed') using (url)
