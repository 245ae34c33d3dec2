-- One row per URL of an unfinished crawl: the last word of the frontier's log.
with log as (
    select * exclude (filename, live), md5_number(url) as key
    from _urls
    where live and crawl_id not in (from _published)
),

last_words as (
    select crawl_id, key, max(revision) as revision from log group by all
)

from log semi join last_words using (crawl_id, key, revision)
