-- One row per page of a crawl that there is something to read from.
with crawled as not materialized (
    from all_pages where crawl_id = {crawl_id}
),

-- One page for each body that lacks its row in `contents`. It is the one that `documents` shows, since links resolve against it.
firsts as (
    select arg_min(url, _plainness(url, canonical_url, noindex, depth)) as url, true as lacks_content
    from crawled
    anti join (select content_hash from _contents union all select content_hash from _live_contents) using (content_hash)
    where {content} and kind = 'html' and status < 300
    group by content_hash
)

select
    url, status, headers, kind, content_hash, truncated,
    opt_outs is null as is_old,  -- version 0.1 read fewer columns
    lacks_content is null as has_content
from crawled
left join firsts using (url)
where is_old or lacks_content or ({every_page} and content_hash is not null)
