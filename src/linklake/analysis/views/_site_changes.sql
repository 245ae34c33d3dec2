-- One row per site that the new crawl could not see, or sees again. One that has never been seen counts only at first.
create temp macro _site_changes(old_id, new_id, by_site, url_map) as table
with results as materialized (
    select results.*, crawl_id = if(by_site, old_crawl, old_id) as is_old, _mapped(site || '/', url_map) as url
    from _site_results(if(by_site, (select list_distinct(list(old_crawl) || list(new_crawl)) from _attempts), [old_id, new_id])) as results
    left join _attempts using (site)
    where if(by_site, crawl_id in (old_crawl, new_crawl) and old_crawl is not null, old_id is not null)
),

answering as (
    select site_of(url) from all_pages where crawl_id = new_id and status < 400
)

select
    url,
    if(new.is_seen is false, 'site_unavailable', 'site_back') as change,
    old.result || coalesce(': ' || if(old.is_seen, null, old.why), '') as before,
    new.result || coalesce(': ' || if(new.is_seen, null, new.why), '') as after,
    coalesce(new.origins, old.origins) as origins
from (from results where is_old) as old
full join (from results where is_old is not true) as new using (url)
where if(
    new.is_seen is false,
    new.site in (from _known_sites) or (new.is_seed and old.is_seen is not false),
    old.is_seen is false and coalesce(new.pages > 0, old.site in (from answering) and old.site in (from _known_sites))
)
