-- One row per entry of the history that is no link, once crawl {crawl} is in it.
-- A version that goes on takes the values of its newest answer, with which the next is compared.
with edited as (
    select url, edits from _page_edits where len(edits) > 0
)

select * replace (is_current and url not in (select url from edited) as is_current)
from history_entries
where entry = 'crawl' or entry = 'page' and not (is_current and url in (select url from _sighted anti join edited using (url)))

union all by name

select
    'page' as entry, true as is_current, new.* exclude (crawl_id, fetched_at), crawl_id as last_crawl, fetched_at as last_seen,
    coalesce(old.first_crawl, crawl_id) as first_crawl, coalesce(old.first_seen, fetched_at) as first_seen,
    coalesce(edited.edits, old.edits) as edits
from (from _answers semi join _sighted using (url)) as new
left join edited using (url)
left join (select url, first_crawl, first_seen, edits from _current_versions anti join edited using (url)) as old using (url)

union all by name

select 'crawl' as entry, crawl_id as first_crawl, started_at as first_seen from crawls where crawl_id = {crawl}
