-- The temporary tables by which crawl {crawl} is taken into the history. Only a page whose answer differs is looked into.
create or replace temp view _current_versions as from history_entries where entry = 'page' and is_current;

-- On a site that could not be seen, a start page's error tells nothing of its URL.
create or replace temp table _refused_starts as
select url from all_pages where crawl_id = {crawl} and depth = 0 and status >= 400
    and site_of(url) in (select origin from _unseen_origins([{crawl}]));

create or replace temp view _answers as
select crawl_id, url, fetched_at, {compared}, headers['content-type'] as declared_type,
    _answer_hash(status, content_hash, size, headers) as answer_hash
from all_pages
where crawl_id = {crawl} and _is_clear(status, headers, kind, error)
    and url not in (select url from all_urls where crawl_id = {crawl} and via = 'duplicate')
    and url not in (from _refused_starts);

-- An answer that is older than the history's tells nothing new, and neither does one whose body was not read this time.
create or replace temp table _sighted as
select url, old.url is not null as is_known, new.answer_hash is distinct from old.answer_hash as differs,
    old.last_crawl as crawl_before, old.last_seen as seen_before, fetched_at
from _answers as new
left join _current_versions as old using (url)
where old.url is null or fetched_at >= old.last_seen
    and not coalesce(new.kind is null and old.kind is not null and (new.status, new.content_type) = (old.status, old.content_type), false);

create or replace temp table _links_now as
select source_url as url, target_url, min(kind) as kind, min(nullif(text, '')) as text,
    bool_and(coalesce(region <> 'main', false)) as in_menu, min(position) as position
from all_links
semi join (select url as source_url from _sighted where differs) using (source_url)
where crawl_id = {crawl} and (_is_link(kind) or kind = 'redirect')
group by source_url, target_url;

create or replace temp table _links_before as
select url, target_url, kind, text, in_menu, first_crawl, first_seen
from history_entries
semi join (from _sighted where differs) using (url)
where entry = 'link' and is_current;

create or replace temp table _page_edits as
with wanted as materialized (
    select url, url as key, (select ignored from _ignored where crawl_id = {crawl}) as ignored from _sighted where differs and is_known
),

both_sides as not materialized (
    from (select *, true as is_old from _current_versions union all by name select *, false as is_old from _answers)
    join wanted using (url)
),

both_items as not materialized (
    select key, is_old, 'link' as part, text as name, target_url as value, in_menu, position
    from (select *, true as is_old from _links_before union all by name select *, false as is_old from _links_now)
    join wanted using (url)
)

select
    key as url,
    [{{'part': e.part, 'name': e.name, 'before': e.before, 'after': e.after}} for e in edits if e.noise is null and not e.in_menu][:20] as edits,
    [(e.before, e.after) for e in edits if e.part = 'link' and e.noise = 'token']::struct(was varchar, now varchar)[] as respelled
from _edits(both_sides, both_items, map {{}}::map(varchar, varchar));
