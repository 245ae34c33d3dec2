-- One row: the size of the crawl.
select
    count(*) as requested,
    strftime(max(fetched_at), '%-d %B %Y, %H:%M UTC') as time,
    (select count(*) from links where {on_site:source_url}) as links,
    (
        select coalesce(list(seed), [])
        from (select unnest(seeds) as seed from crawls semi join _latest using (crawl_id) where kind = 'crawl')
        where {on_site:seed}
    ) as seeds
from pages
where {on_site:url}
