-- One row per site that has a good HTML page: the shallowest, with its body.
with good as (
    select site_of(url) as site, * from {pages} where kind = 'html' and status = 200
),

starts as (
    from (select url, headers from {headers})
    join (
        from good semi join (select arg_min(url, (depth, place, hops, url)) as url from good group by site) using (url)
    ) using (url)
),

-- Live parts may repeat a body.
copies as (
    select content_hash, min(filename) as filename from {bodies} group by content_hash
)

-- Too few words are no sign of a language.
select url, headers, body, title, declared_lang, if(word_count >= 8, lang, null) as lang
from {bodies} as bodies
join (from starts join copies using (content_hash)) using (content_hash, filename)
