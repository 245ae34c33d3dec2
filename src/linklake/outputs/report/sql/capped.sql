-- The first {cap} rows of each list in a query, whose rows may lie in groups under a heading.
-- The groups take turns, so that a link that is broken on every page does not crowd out the other targets.
with counted as (
    select
        *,
        count(*) over (partition by list) as total,
        count(distinct url) over (partition by list) as urls,
        count(distinct heading) over (partition by list) as headings,
        count(*) over (partition by list, heading) as group_size,
        row_number() over (partition by list, heading order by inlinks desc, url, detail, target_url) as turn
    from (
        select null::varchar as heading, null::varchar as target_url, null::varchar as detail_url, null::integer as inlinks
        where false
        union all by name
        from ({query})
    )
)

from counted
qualify row_number() over (partition by list order by turn, group_size desc, heading) <= {cap}
order by list, group_size desc, heading, turn
