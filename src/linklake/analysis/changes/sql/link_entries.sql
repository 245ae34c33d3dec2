-- One row per link of the history, once crawl {crawl} is in it. A link whose target has only another token goes on.
with respelled as (
    select url, unnest(respelled, recursive := true) from _page_edits
),

earlier as (
    select _links_before.url, coalesce(now, target_url) as target_url, min(kind) as kind, min(text) as text, bool_and(in_menu) as in_menu,
        min(first_crawl) as first_crawl, min(first_seen) as first_seen
    from _links_before left join respelled on respelled.url = _links_before.url and was = target_url
    group by all
)

select entry, url, target_url, kind, text, in_menu, first_crawl, first_seen, last_crawl, last_seen, is_current
from history_entries
where entry = 'link' and not (is_current and url in (select url from _sighted where differs))

union all

select
    'link', url, target_url, coalesce(new.kind, old.kind), coalesce(new.text, old.text), coalesce(new.in_menu, old.in_menu),
    coalesce(first_crawl, {crawl}), coalesce(first_seen, fetched_at),
    if(new.kind is null, crawl_before, null), if(new.kind is null, seen_before, null), new.kind is not null
from earlier as old
full join _links_now as new using (url, target_url)
join _sighted using (url)
