-- Each URL's latest row in a log of the frontier, for unfinished crawls.
create temp macro _latest_rows(log_name) as table
with log as (
    select * exclude (filename), md5_number(url) as key
    from query_table(log_name)
),

latest as (
    select crawl_id, key, max(revision) as revision from log group by all
)

from log semi join latest using (crawl_id, key, revision)
