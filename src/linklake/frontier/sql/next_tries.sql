-- One row per URL to add as a seed, since a try before it has just turned out to be silent.
with next as (
    select arg_min(url, number) as url, arg_min(turn, number) as turn
    from fallbacks
    anti join silent using (url)
    where position in (select position from fallbacks semi join _sources using (url) semi join silent using (url))
    group by position
)

select distinct url, turn
from next
where md5_number(url) not in (select key from frontier where depth = 0 and (hops = 0 or state <> 'pending'))
