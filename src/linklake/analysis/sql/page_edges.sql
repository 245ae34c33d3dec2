-- One row per step to another page. A link is navigation if the same one is on most pages of a section of its site.
with members as (
    select id as source, unnest(_sections_of(url)) as section from nodes
),

-- In a folder of a few pages, a link on most of them may well be content.
sections as (
    select source, hash(section) as section, greatest(1, size / 2) as half
    from (select *, count(*) over (partition by section) as size from members)
    where size >= 8 or regexp_matches(section, '^[a-z]+://[^/]+/$')
),

repeated as (
    select same_link from steps where clicked group by same_link having count(*) > 1
),

uses as (
    select distinct same_link, source from steps semi join repeated using (same_link)
),

menus as (
    select same_link, section from uses join sections using (source) group by same_link, section, half having count(*) > half
),

in_menus as (
    select distinct same_link, source, true as in_menu
    from (from uses semi join menus using (same_link))
    join sections using (source)
    semi join menus using (same_link, section)
)

select source, target, clicked, clicked and in_main and in_menu is null as in_content
from steps
left join in_menus using (same_link, source)
where source <> target
