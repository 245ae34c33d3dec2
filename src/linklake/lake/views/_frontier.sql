-- One row per URL of an unfinished crawl: its latest row in the frontier's log.
with log as (
    select * exclude (filename, live), md5_number(url) as key
    from _urls
    where live and crawl_id not in (from _published)
),

latest as (
    select crawl_id, key, max(revision) as revision from log group by all
)

from log semi join latest using (crawl_id, key, revision)
