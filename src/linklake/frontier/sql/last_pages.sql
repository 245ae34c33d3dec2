-- One row per URL whose newest answer in these crawls was a whole HTML page, or a redirect on the way to a start page.
with answers as (
    select md5_number(url) as key, crawl_id, url, title, coalesce(size, 0) as size, content_hash,
        status = 200 and kind = 'html' and error is null as is_good, if(depth = 0, redirect_url, null) as target
    from {pages}
),

children as (
    select md5_number(parent_url) as key, crawl_id, count(*) as children from {urls} where via = 'a' group by all
)

select key, url, title, size, coalesce(children, 0) as children, content_hash, target
from answers
semi join (select key, max(crawl_id) as crawl_id from answers group by key) using (key, crawl_id)
left join children using (key, crawl_id)
where is_good or target is not null and {follows_links}
