-- One row per site that has a good HTML page: the shallowest, with the place of its body.
with good as (
    select site_of(url) as site, * from {pages} where kind = 'html' and status = 200
),

starts as (
    from (select url, headers, declarations from {headers})
    join (
        from good semi join (select arg_min(url, (depth, place, hops, url)) as url from good group by site) using (url)
    ) using (url)
),

-- Live parts may repeat a body.
copies as (
    select content_hash, min((filename, file_row_number)) as copy from {bodies} group by content_hash
)

-- Too few words are no sign of a language.
select url, headers, declarations, copy[1] as body_file, copy[2] as body_row, title, declared_lang,
    if(word_count >= 8, lang, null) as lang
from starts
join copies using (content_hash)
order by copy
