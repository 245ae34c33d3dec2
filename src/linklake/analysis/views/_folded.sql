-- The `a` links between hosts or between domains.
create temp macro _folded(unit) as table
with by_text as (
    select
        if(unit = 'host', source_host, source_domain) as source,
        if(unit = 'host', target_host, target_domain) as target,
        text,
        count(*) as times
    from links
    where kind = 'a' and source_host <> target_host and source <> target
    group by all
)

select
    source,
    target,
    sum(times)::bigint as links,
    coalesce(min_by(text, (-times, text), 5) filter (text is not null), []) as texts
from by_text
group by source, target
