-- One row per stored link, with the newer columns of the same link as it is read today.
with old as (
    select *, _upper_escapes(target_url) as target,
        row_number() over (partition by source_url, target, kind order by position) as occurrence
    from ({links})
),

new as (
    select *, target_url as target,
        row_number() over (partition by source_url, target, kind order by position) as occurrence
    from _new_links
    where source_url in (select source_url from _old)
)

select old.* exclude (target, occurrence) replace ({filled})
from old
left join new using (source_url, target, kind, occurrence)
order by source_url, old.position
