-- One row: whether the latest crawl and the one before give the audit the same to read. Their links follow from these.
with digests as (
    select crawl_id, hash(*columns(* exclude (crawl_id))) as digest
    from (
        select
            * exclude (fetched_at, attempts, not_modified, headers, elapsed_ms),
            floor(elapsed_ms / 1000), _turned_away(status, headers), headers['link'], headers['content-security-policy']
        from all_pages
    )
    union all
    select crawl_id, hash(*columns(* exclude (crawl_id))) from all_urls
    union all
    select crawl_id, hash(settings, seeds, state) from crawls
)

select sum(digest) filter (crawl_id = (from _latest)) = sum(digest) filter (crawl_id = (from _previous)) from digests
