-- One row per URL that changed, edits aside; for a broken one, one per page that links to it, also by way of redirects.
-- Of a URL that was dead already, only the pages count whose links are new.
with changed as materialized (
    select url, change, before, after, linked_from from _latest_changes where change not in ('changed', 'shared_edit')
),

linking as (
    select changed.url, source_url, text, linked
    from changed
    join (select url, url as linked from changed union select final_url, url from redirect_chains) using (url)
    join links on target_url = linked
    where change = 'broken' and kind not in ('redirect', 'form', 'other') and {on_site:source_url}
),

sources as (
    select url, source_url, min(nullif(text, '')) as text, min(linked) filter (linked <> url) as redirect, bool_or(linked = url) as is_direct
    from linking
    where url in (select url from changed where linked_from is null)
        or (url, source_url) in (select (url, source_url) from (select url, unnest(linked_from) as source_url from changed))
    group by all
)

select
    change as list,
    case
        when linked_from is not null then changed.url || ': ' || split_part(after, ', newly linked from ', 1) || ', newly linked'
        when change = 'broken' then changed.url || ': ' || after || coalesce(', before: ' || before, ', newly linked')
    end as heading,
    coalesce(source_url, changed.url) as url,
    case
        when source_url is not null then concat_ws(', ', '“' || text || '”', if(is_direct, 'also ', '') || 'by way of the redirect ' || redirect)
        when change = 'broken' then 'No page here links to it.'
        when change = 'site_unavailable' then replace(after, 'turned_away', 'turned the crawler away')
        when change = 'site_back' then 'before: ' || replace(before, 'turned_away', 'turned the crawler away')
        when change in ('added', 'not_revisited') then after
        when change <> 'removed' then coalesce(nullif(before, ''), 'nothing') || ' → ' || coalesce(nullif(after, ''), 'nothing')
    end as detail,
    changed.url as target_url,
    redirect as detail_url
from changed
left join sources using (url)
where source_url is not null or linked_from is null and {on_site:changed.url}
