-- One row per URL whose whole body an earlier crawl stored, with a validator: where the newest such answer lies.
with answers as (
    select
        md5_number(_upper_escapes(url)) as key,
        crawl_id,
        content_hash,
        nullif(regexp_extract(headers['etag'], '^[ -~]+$'), '') as etag,
        nullif(regexp_extract(headers['last-modified'], '^[ -~]+$'), '') as last_modified,
        regexp_extract_all(lower(coalesce(headers['vary'], '')), '[^\s,]+') as vary,
        parse_filename(filename) as page_file,
        file_row_number as page_row
    from {pages}
    where status = 200 and not truncated and content_hash is not null and (kind = 'sitemap' or size <= {max_size})
),

newest as (
    select key, max(crawl_id) as crawl_id from answers group by key
),

stored as (
    select content_hash, max((parse_filename(filename), file_row_number)) as location from {bodies} group by content_hash
)

select key, etag, last_modified, page_file, page_row, location[1] as body_file, location[2] as body_row
from answers
semi join newest using (key, crawl_id)
join stored using (content_hash)
join _differing using (crawl_id)
-- After a change in a header that the answer varies by, a 304 could stand for another variant (RFC 9111, 4.1).
where (etag is not null or last_modified is not null) and not list_has_any(vary, list_append(names, '*'))
