-- One row per host that was requested. Its broken links are those on its pages, wherever they lead, each once a page.
with broken as (
    select host, count(distinct (source_url, target_url)) as broken_links
    from broken_links join pages on url = source_url where {on_site:url} group by host
)

select
    host,
    count(*) as urls,
    count(*) filter (coalesce(status >= 400, true)) as failed_urls,
    coalesce(min(broken_links), 0) as broken_links,
    sum(size) filter (content_hash is not null)::bigint as bytes,
    median(elapsed_ms) filter (status is not null) as median_latency_ms
from pages
left join broken using (host)
where {on_site:url}
group by host
order by urls desc, host
