-- One row per page that was fetched ahead, and whose links have not been followed by its best path so far.
with paths as (
    from ahead where state = 'pending'
    union all
    from frontier where state = 'pending' and key not in (select key from ahead)
)

select paths.* exclude (key), part from paths join answered using (key) where part is not null
order by depth, paths.hops, level_turn_of(turn, priority)
limit {limit}
