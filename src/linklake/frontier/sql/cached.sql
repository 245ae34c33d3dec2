-- One row per URL whose whole body an earlier crawl stored: the newest such answer's validators, and where it lies.
with answers as (
    select
        md5_number(url) as key,
        crawl_id,
        content_hash,
        if(error is null, parse_key, null) as parse_key,
        nullif(regexp_extract(headers['etag'], '^[ -~]+$'), '') as etag,
        nullif(regexp_extract(headers['last-modified'], '^[ -~]+$'), '') as last_modified,
        regexp_extract_all(lower(coalesce(headers['vary'], '')), '[^\s,]+') as vary,
        list_has_any(map_keys(headers), {page_headers})
            or coalesce(headers['content-security-policy'], '') ilike '%upgrade-insecure-requests%' as rests_on_headers,
        parse_filename(filename) as page_file,
        file_row_number as page_row
    from ({pages})
    where status = 200 and not truncated and content_hash is not null and (kind = 'sitemap' or size <= {max_size})
),

newest as (
    from answers semi join (select key, max(crawl_id) as crawl_id from answers group by key) using (key, crawl_id)
),

stored as (
    select content_hash, max((parse_filename(filename), file_row_number)) as location
    from {bodies}
    semi join newest using (content_hash)
    group by content_hash
),

linked as (
    select
        md5_number(source_url) as key, crawl_id, parse_filename(min(filename)) as links_file,
        min(file_row_number) as first_link, count(*) as links,
        min(filename) = max(filename) and max(file_row_number) - first_link + 1 = links as lie_together
    from {links}
    group by source_url, crawl_id
)

select
    key, if(ask_in_full, null, etag), if(ask_in_full, null, last_modified), page_file, page_row, location[1], location[2],
    content_hash, if(lie_together is not false, parse_key, null), links_file, coalesce(first_link, 0), coalesce(links, 0)
-- After a change in a header that the answer varies by, a 304 could stand for another variant (RFC 9111, 4.1).
-- Nor does a 304 tell that a header is no longer sent.
from (
    select *, rests_on_headers or list_has_any(vary, list_append(names, '*')) as ask_in_full
    from newest join _differing using (crawl_id)
)
join stored using (content_hash)
left join linked using (key, crawl_id)
