-- One row per URL whose newest answer is fresh enough, and is what a request would likely give: where it lies.
with answers as (
    select
        md5_number(url) as key, crawl_id, fetched_at, status, content_type, kind, size, truncated,
        content_hash, split_part(coalesce(error, ''), ':', 1) as fault,
        regexp_extract_all(lower(coalesce(headers['vary'], '')), '[^\s,]+') as vary,
        parse_filename(filename) as page_file,
        file_row_number as page_row
    from {pages}
    join _differing using (crawl_id)
    where is_alike and epoch(fetched_at) >= {oldest}
),

newest as (
    select key, arg_max(crawl_id, (fetched_at, crawl_id)) as crawl_id from answers group by key
),

stored as (
    select content_hash, max((parse_filename(filename), file_row_number)) as location from {bodies} group by content_hash
)

select distinct on (key)
    key, status, coalesce(content_type, '') as media_type,
    status between 300 and 399
        or ((status >= 400 or size is not distinct from 0) and media_type not in ('text/html', 'application/xhtml+xml'))
        as needs_no_body,
    page_file, page_row, location[1] as body_file, location[2] as body_row
from answers
semi join newest using (key, crawl_id)
left join stored using (content_hash)
join _differing using (crawl_id)
where status < 500 and status not in (408, 429) and fault <> 'render'
    and not (status in (401, 403) and len(names) > 0)  -- another login or name may be let in
    and not list_has_any(vary, list_append(names, '*'))
    and if(
        truncated,
        fault = 'too large' and size = {max_size},
        content_hash is null or kind = 'sitemap' or size <= {max_size}
    )
