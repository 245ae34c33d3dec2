-- A macro: `changes` for any two crawls, as in changes_between(1, 3). url_map is as `diff --map`.
create temp macro changes_between(old_id, new_id, by_site := false, url_map := map {}::map(varchar, varchar)) as table
with recursive compared as materialized (
    from _compared(old_id, new_id, by_site, url_map)
),

-- A page that the new crawl did not see may still be linked, from a page that it left out.
lost_links as materialized (
    select distinct _mapped(_upper_escapes(source_url), url_map) as source_url, target_url
    from (select crawl_id, source_url, _mapped(_upper_escapes(target_url), url_map) as target_url from all_links)
    semi join (select old_crawl as crawl_id, url as target_url from compared where new is null) using (crawl_id, target_url)
),

left_out as (
    select url from compared where new.state <> 'fetched' or new.turned_away
    union
    select target_url from left_out join lost_links on source_url = url
),

reworded as materialized (
    select url, site, unnest([true, false]) as is_old, unnest([old.content_hash, new.content_hash]) as content_hash
    from compared
    where old.is_page and new.is_page and old.main_hash is distinct from new.main_hash
        and old.text_hash is distinct from new.text_hash  -- what counts as a menu may change by itself
        and old.content_hash <> new.content_hash  -- and so may how a body is read, in another version of linklake
),

-- The text blocks that only one side has. A clock's digits are masked, so that it is one block on all pages.
differences as (
    select url, site, bool_or(is_old) as is_old, block,
        if(
            regexp_matches(block, '(?i)\d:\d\d|\d[-/.]\d+[-/.]\d|\d{9}|generated|rendered|served|visitor'),
            regexp_replace(block, '\d+', '0', 'g'),
            block
        ) as shape
    from (
        select url, site, is_old, unnest(list_distinct(string_split(_mapped_text(text, url_map), chr(10)))) as block
        from bodies join reworded using (content_hash)
    )
    group by url, site, block
    having count(*) = 1
),

-- Boilerplate is what changes alike on most of a site's pages.
sorted as (
    select *, count(distinct url) over (partition by site, is_old, shape) > greatest(1, size / 2) as is_boilerplate
    from differences
    join (select site, count(*) filter (old.is_page and new.is_page) as size from compared group by site) using (site)
),

-- An example from each side. A clock is one only if nothing else has changed.
texts as (
    select
        url,
        bool_and(is_boilerplate) as only_boilerplate,
        min(block[:200]) filter (is_old and tells) as old_text,
        min(block[:200]) filter (not is_old and tells) as new_text
    from (
        select
            *,
            not is_boilerplate
            and (shape = block or not bool_or(shape = block and not is_boilerplate) over (partition by url)) as tells
        from sorted
    )
    group by url
),

same_when_mapped as (
    select url
    from bodies join reworded using (content_hash)
    where cardinality(url_map) > 0
    group by url
    having count(*) = 2 and count(distinct hash(_mapped_text(text, url_map))) = 1
),

judged as (
    select
        *,
        is_reworded and only_boilerplate is not true as has_new_text,
        case
            when new.state is distinct from 'fetched' then if(is_left_out, 'not_revisited', 'removed')
            -- A link to nowhere that was not there before is newly broken too. A guessed sitemap is not.
            when new.fails and old is null and new.via <> 'sitemap_file' then 'broken'
            when old.state is distinct from 'fetched' then 'added'
            when old.fails <> new.fails and not new.turned_away then if(new.fails, 'broken', 'fixed')
            when new.fails then if(split_part(old.outcome, ':', 1) <> split_part(new.outcome, ':', 1), 'changed', null)
            when old.outcome <> new.outcome or (old.facts <> new.facts and old.answer is distinct from new.answer) or has_new_text then 'changed'
            when _differing_fields(old, new) is not null then 'changed'
        end as change,
        change = 'changed' and old.outcome = new.outcome as in_detail
    from (select *, url in (select url from reworded except from same_when_mapped) as is_reworded, url in (from left_out) as is_left_out from compared)
    left join texts using (url)
)

select
    url,
    change,
    if(in_detail, _differing(old, new, has_new_text, old_text), old.outcome) as before,
    if(in_detail, _differing(new, old, has_new_text, new_text), new.outcome) as after
from judged
where change is not null
