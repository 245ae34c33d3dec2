-- One row per distinct good page or file, under its best URL. It has the opt-outs of all its copies.
with good as (
    select
        url, coalesce(read.title, pages.title) as title, coalesce(read.lang, pages.lang) as lang, content_type, opt_outs, content_hash,
        coalesce(main_text_hash, text_hash, content_hash) as identity,
        _plainness(url, canonical_url, noindex, depth) as preference
    from pages
    left join (
        select content_hash, title, lang, md5(nullif(main_text, '')) as main_text_hash, true as is_read from _read_contents
    ) as read using (content_hash)
    where status = 200 and if(kind is null, is_read, kind = 'html' and not truncated and text_hash is not null)
),

best as (
    select
        unnest(arg_min({'url': url, 'title': title, 'lang': lang, 'content_type': content_type, 'content_hash': content_hash}, preference)),
        list_sort(list_distinct(flatten(list(opt_outs) filter (opt_outs is not null)))) as opt_outs
    from good
    group by identity
)

select url, best.title, best.lang, author, published_at, main_text,
    if(url = base_url, markdown, _markdown_at(markdown, relative_urls, url)) as markdown, opt_outs, content_type, error
from _read_contents
right join best using (content_hash)
