-- One row per URL that changed; for a broken one, one per page that links to it, also by way of redirects.
with changed as materialized (
    from changes
),

sources as (
    select changed.url, source_url, min(nullif(text, '')) as text
    from changed
    join (select url, url as linked from changed union select final_url, url from redirect_chains) using (url)
    join links on target_url = linked
    where change = 'broken' and kind not in ('redirect', 'form', 'other')
    group by all
)

select
    change as list,
    if(change = 'broken', changed.url || ': ' || after || coalesce(', before: ' || before, ', newly linked'), null) as heading,
    coalesce(source_url, changed.url) as url,
    case
        when source_url is not null then '“' || text || '”'
        when change = 'broken' then 'No page links to it.'
        when change in ('added', 'not_revisited') then after
        when change <> 'removed' then coalesce(nullif(before, ''), 'nothing') || ' → ' || coalesce(nullif(after, ''), 'nothing')
    end as detail,
    changed.url as target_url
from changed
left join sources using (url)
