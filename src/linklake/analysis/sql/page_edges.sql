-- One row per step to another page. A link is navigation if the same one is on most of its site's pages.
with sizes as (
    select id as source, greatest(1, count(*) over (partition by site) / 2) as half from nodes
),

frequent as (
    select same_link, half
    from (select same_link, count(*) as times, any_value(source) as source from steps where clicked group by same_link)
    join sizes using (source)
    where times > half
),

menus as (
    select same_link from steps join frequent using (same_link) group by same_link, half having count(distinct source) > half
)

select source, target, clicked, clicked and in_main and same_link not in (from menus) as in_content
from steps
where source <> target
