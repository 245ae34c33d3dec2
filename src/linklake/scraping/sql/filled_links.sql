-- One row per stored link, with its null columns from the same link as it is read today.
with old as (
    select *, row_number() over (partition by source_url, target_url, kind order by position) as occurrence
    from ({links})
),

new as (
    select *, row_number() over (partition by source_url, target_url, kind order by position) as occurrence
    from _new_links
    where source_url in (select source_url from _old)
)

select old.* exclude (occurrence) replace ({filled})
from old
left join new using (source_url, target_url, kind, occurrence)
order by source_url, old.position
