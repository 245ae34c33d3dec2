-- One row per page of a crawl that there is something to read from.
with crawled as not materialized (
    from all_pages where crawl_id = {crawl_id}
),

-- One page for each body that lacks this version's row in `contents`. It is the one that `documents` shows.
firsts as (
    select arg_min(url, _plainness(url, canonical_url, noindex, depth)) as url, true as lacks_content
    from crawled
    anti join (select content_hash from (from _contents union all from _live_contents) where version = '{version}') using (content_hash)
    where {content} and content_hash is not null and status < 300
        and (kind = 'html' or (kind is null and list_contains({file_types}, coalesce(content_type, ''))))
    group by content_hash
)

select
    url, status, headers, kind, content_hash, truncated, cookie_names,
    opt_outs is null or (headings is not null and (images_without_alt is null or json_ld_errors is null)) as lacks_columns,
    lacks_content is null as has_content
from crawled
left join firsts using (url)
where lacks_columns or lacks_content or ({every_page} and content_hash is not null)
