-- One row per distinct good page, under its best URL. It has the opt-outs of all its copies.
with good as (
    select
        url, title, lang, opt_outs, content_hash,
        coalesce(main_text_hash, text_hash) as identity,
        _plainness(url, canonical_url, noindex, depth) as preference
    from pages
    left join (select content_hash, md5(nullif(main_text, '')) as main_text_hash from contents) using (content_hash)
    where status = 200 and kind = 'html' and not truncated and text_hash is not null
),

best as (
    select
        unnest(arg_min({'url': url, 'title': title, 'lang': lang, 'content_hash': content_hash}, preference)),
        list_sort(list_distinct(flatten(list(opt_outs) filter (opt_outs is not null)))) as opt_outs
    from good
    group by identity
)

select url, title, lang, author, published_at, main_text, markdown, opt_outs
from contents
right join best using (content_hash)
