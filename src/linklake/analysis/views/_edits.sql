-- One row per page whose two versions differ, with its edits in order. The arguments name two relations.
-- `sides` has each version's row of `pages`, with `key`, `is_old`, `ignored`, and `declared_type` for its Content-Type.
-- `items` has their links and records, as (key, is_old, part, name, value, in_menu, position).
create temp macro _edits(sides, items, url_map) as table
with versions as not materialized (
    select *, {
        'status': coalesce(status::varchar, error),
        'redirect': redirect_url,
        'title': title,
        'description': description,
        'h1': h1,
        'canonical': canonical_url,
        'noindex': if(noindex, 'noindex', 'index'),
        'file': if(kind in ('html', 'sitemap', 'feed'), null, concat_ws(' ', content_type, size || ' bytes'))
    } as facts
    from query_table(sides)
),

one_sided as materialized (
    select key, list([to_json(is_old), to_json(part), to_json(name), to_json(value), to_json(in_menu)] order by position, value) as items
    from (
        select key, bool_or(is_old) as is_old, part, name, value, in_menu, min(position) as position
        from query_table(items)
        group by key, part, name, value, in_menu
        having bool_or(is_old) = bool_and(is_old)
    )
    group by key
),

-- Most pages that differ do so only in their markup, and Python need not see those.
differing as materialized (
    from versions
    where key in (
        select key from versions group by key having count(distinct hash(facts, text_hash, fields, app_links)) > 1
        union
        select key from one_sided
    )
),

texts as materialized (
    from _texts semi join differing using (content_hash)
),

stored as materialized (
    select content_hash, to_base64(body) as body, rendered
    from bodies semi join (from differing where len(ignored) > 0 and kind = 'html') using (content_hash)
),

read as not materialized (
    select key, is_old, ignored, (fetched_at at time zone 'UTC')::date as day, {
        'url': url,
        'facts': facts,
        'content_type': content_type,
        'body_hash': if(kind is null, null, content_hash),
        'main_hash': main_hash,
        'text': if(text_hash is null, '', texts.text),
        'menu_text': menu_text,
        'fields': fields,
        'selectors': selectors,
        'app_links': app_links,
        'stored': if(body is not null and len(ignored) > 0, {'body': body, 'rendered': rendered, 'content_type': declared_type}, null)
    } as version
    from differing
    left join texts using (content_hash)
    left join stored using (content_hash)
)

select key, _edits_in(to_json({'old': old.version, 'new': new.version, 'items': one_sided.items, 'ignored': new.ignored, 'day': new.day, 'url_map': url_map})) as edits
from (from read where is_old) as old
join (from read where not is_old) as new using (key)
left join one_sided using (key)
