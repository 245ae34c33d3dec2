-- One row per article that a page states in JSON-LD, microdata or Open Graph.
with named as (
    select url, map_from_entries(list((id, name))) as names
    from (
        select url, data ->> '@id' as id, min(data ->> 'name') as name from structured_data where id is not null group by url, id
    )
    group by url
),

stated as (
    select
        url, format,
        list_filter(types, lambda name: regexp_matches(name, 'Article$|^(Live)?BlogPosting$|^Report$'))[1] as type,
        _unescaped(coalesce(_json_text(data -> 'headline'), _json_text(data -> 'name'))) as headline,
        data -> 'author' as authors,
        _json_text(data -> 'publisher') as publisher,
        _json_text(data -> 'datePublished') as published,
        _json_text(data -> 'dateModified') as modified
    from _things

    union all

    select
        url, format, 'Article', _json_text(data -> 'og:title'), data -> 'article:author', _json_text(data -> 'og:site_name'),
        _json_text(data -> 'article:published_time'), _json_text(data -> 'article:modified_time')
    from structured_data
    where format = 'opengraph' and lower(type) = 'article'
)

select distinct
    url, type, headline,
    -- An author or a publisher is often only the id of another item of the page.
    nullif(array_to_string([coalesce(names[_json_text(one)], _json_text(one)) for one in _json_list(authors)], '; '), '') as author,
    _unescaped(coalesce(names[publisher], publisher)) as publisher,
    _moment(published) as published_at,
    _moment(modified) as modified_at,
    format
from stated
left join named using (url)
where type is not null
qualify format = min(format) over (partition by url)
