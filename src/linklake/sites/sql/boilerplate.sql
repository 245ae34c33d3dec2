-- One row per site with text blocks that are on more than half of a sample of its distinct pages.
with texts as (
    select site_of(url) as site, text_hash, min(content_hash) as content_hash
    from {pages}
    where kind = 'html' and status = 200 and text_hash is not null
    group by all
),

samples as (
    select site, min_by(content_hash, text_hash, 30) as hashes from texts
    where site in (select site from texts group by site having count(*) > 1)  -- each group takes memory for 30
    group by site
),

-- Live parts may repeat a body.
sampled as (
    from (select site, len(hashes) as size, unnest(hashes) as content_hash from samples)
    join (select content_hash, min(filename) as filename from {bodies} group by content_hash) using (content_hash)
),

repeated as (
    select site, block, count(*) as pages
    from (
        select site, size, unnest(list_distinct(string_split(text, chr(10)))) as block
        from {bodies} join sampled using (content_hash, filename)
    )
    group by site, size, block
    having 2 * pages > size
)

select site, min_by(block[:2000], (-pages, block), 100) as boilerplate from repeated group by site
