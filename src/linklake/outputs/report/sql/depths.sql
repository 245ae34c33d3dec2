-- One row per depth.
select depth, count(*) as pages from pages group by depth order by depth
