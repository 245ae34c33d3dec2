-- One row per row of `changes`, and per page that has only noise or its site's shared edits, with all its edits.
-- `also_ignored` are selectors besides those of the new crawl's --ignore-changes.
create temp macro _changes(old_id, new_id, by_site, url_map, also_ignored) as table
with outcomes as materialized (
    from _url_changes(old_id, new_id, by_site, url_map)
),

wanted as materialized (
    select url as key, is_page, unnest([true, false]) as is_old, unnest(crawl_ids) as crawl_id, unnest(urls) as url,
        ignored || also_ignored as ignored
    from outcomes join _ignored on _ignored.crawl_id = crawl_ids[2]
    where is_comparable
),

compared_sides as not materialized (
    select *, headers['content-type'] as declared_type from all_pages join wanted using (crawl_id, url)
),

extracted as materialized (
    from all_records join (from wanted where is_page) using (crawl_id, url)
),

-- Records count if both crawls have run their extractor, and it has not failed on this page.
unfit as (
    select key, extractor from extracted where error is not null
    union all
    select key, extractor
    from wanted, (select distinct extractor from extracted)
    where (crawl_id, extractor) not in (select distinct (crawl_id, extractor) from all_records)
),

compared_items as not materialized (
    select key, is_old, 'link' as part, nullif(text, '') as name, concat_ws('#', target_url, fragment) as value,
        coalesce(region <> 'main', false) as in_menu, position
    from all_links join (select key, is_old, crawl_id, url as source_url from wanted where is_page) using (crawl_id, source_url)
    where _is_link(kind)
    union all
    select key, is_old, 'record', extractor, data::varchar, false, position from extracted anti join unfit using (key, extractor)
),

found as materialized (
    select key as url, site_of(key) as site, generate_subscripts(edits, 1) as number, unnest(edits, recursive := true)
    from _edits(compared_sides, compared_items, url_map)
),

-- A number in the menu of most pages that is another on each is a counter. A text or a link that most pages share is the site's.
counted as materialized (
    select
        * replace (coalesce(noise, if(pages = 1 and counting > 1 and 2 * counting > size, 'counter', null)) as noise),
        part in ('text', 'link') and pages > 1 and (is_in_a_menu or 2 * pages > size) as is_shared
    from found
    left join (select site, same_key, count(distinct url) as pages, bool_or(in_menu) as is_in_a_menu from found group by all) using (site, same_key)
    left join (select site, count_key, count(distinct url) as counting from found group by all) using (site, count_key)
    left join (select site, count(*) filter (is_page) as size from outcomes group by site) using (site)
),

-- Five edits are put in words: those of the content, if it has any.
edited as (
    select
        url,
        list({'part': part, 'name': name, 'before': before, 'after': after, 'pages': pages, 'noise': noise, 'key': hash(same_key), 'is_shared': is_shared} order by number) as edits,
        bool_or(is_own) as has_own,
        array_to_string(list(old_words order by number) filter (tells)[:5], '; ') as old_words,
        array_to_string(list(new_words order by number) filter (tells)[:5], '; ') as new_words
    from (
        select *, is_own and (not in_menu or bool_and(in_menu or not is_own) over (partition by url)) as tells
        from (select *, noise is null and not is_shared as is_own from counted)
    )
    group by url
)

select
    site || '/' as url, 'shared_edit' as change, arg_min(old_words, url) as before,
    concat_ws(' ', arg_min(new_words, url), '(on ' || _counted(min(pages), 'page') || ')') as after, null as edits,
    null as linked_from
from counted
where is_shared and noise is null
group by site, same_key

union all

select
    url,
    coalesce(change, if(has_own, 'changed', null)),
    if(change is null, old_words, before),
    if(change is null, new_words, after),
    edits,
    linked_from
from outcomes
left join edited using (url)
where change is not null or edits is not null

union all

-- The error is in every column and in the condition, so that no query can leave it out.
select missing, missing, missing, missing, null, null
from (
    select if(is_missing, error('There is no crawl ' || id || '. It may have been pruned; the view crawls lists those that are left.'), null)::varchar as missing
    from (select id, id not in (select crawl_id from crawls) as is_missing from (select unnest([old_id, new_id]) as id))
)
where missing is not null
