-- One row per change in `_diff` with that page's own edits, and per set of pages with the edits that they share.
-- A page whose status changed keeps its edit, which is its redirect.
with by_status as (
    select url from _details_of(_diff) where part = 'status'
),

shared as (
    select site_of(url) as site, key, if(is_shared, 'shared_edit', 'changed') as change, min(distinct url, 3) as urls,
        count(distinct url) as pages, sum(distinct hash(url)) as members, min(number) as number,
        arg_min({{'part': part, 'name': name, 'before': before, 'after': after}}, url) as edit
    from _details_of(_diff)
    where noise is null and pages > 1 and url not in (from by_status)
    group by all
),

entries as (
    select change, urls, pages, null as before, null as after, true as is_edit, list(edit order by number, key) as edits
    from shared
    group by change, urls, pages, members

    union all

    select
        change, [url], 1, before, after,
        change = 'changed' and edits is not null and not has_status,
        [
            {{'part': e.part, 'name': e.name, 'before': e.before, 'after': e.after}}
            for e in coalesce(edits, []) if e.noise is null and (e.pages = 1 or has_status) and e.part <> 'status'
        ]
    from (select *, url in (from by_status) as has_status from _diff)
    where change <> 'shared_edit'
)

select
    change, urls, pages, if(is_edit, null, coalesce(before, '-') || ' -> ' || coalesce(after, '-')), edits[:{edits}],
    greatest(0, len(edits) - {edits}), count(*) over ()
from entries
where (len(edits) > 0 or not is_edit) and {where}
order by {rank}, pages desc, urls, edits
limit {limit}
