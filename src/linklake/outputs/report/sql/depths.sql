-- One row per depth.
select depth, count(*) as urls from pages where {on_site:url} group by depth order by depth
