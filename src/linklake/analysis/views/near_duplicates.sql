-- One row per good HTML page whose text, menus aside, is 80% or more like another's. Such pairs, and chains of them, share a group.
with good as materialized (
    select url, depth, text_hash, content_hash, menu_text
    from pages
    where kind = 'html' and status = 200 and error is null and text_hash is not null
),

texts as (
    select text_hash, min(depth) as depth, arg_min({'url': url, 'body': content_hash, 'menu': menu_text}, url) as page
    from good
    group by text_hash
),

grouped as (
    select unnest(_text_groups(pages), recursive := true)
    from (
        select list(
            {
                'text_hash': text_hash, 'content_hash': page.body, 'depth': coalesce(depth, 0),
                'sections': list_sort(_sections_of(page.url)), 'menu_text': page.menu
            }
            order by text_hash
        ) as pages
        from texts
    )
),

members as (
    select url, if(copies > 1, 1, round(similarity, 3)) as similarity, min(url) over (partition by first) as first_url
    from good
    join (select text_hash, count(*) as copies from good group by text_hash) using (text_hash)
    join grouped using (text_hash)
    where copies > 1 or similarity > 0
)

select url, dense_rank() over (order by first_url)::integer as group_id, similarity from members order by group_id, url
