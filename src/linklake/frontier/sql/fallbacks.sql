-- One row per URL that is tried for a bare domain, if all before it are silent. It has its seed's turn.
create temp table fallbacks as
select position, number, url, min(turn) over (partition by url) as turn
from (
    select seed, min(position) as position, generate_subscripts(any_value(tries), 1) as number, unnest(any_value(tries)) as url
    from _seeds([{crawl_id}])
    where is_bare
    group by seed
)
join (select unnest(seeds) as seed, generate_subscripts(seeds, 1) - 1 as turn from crawls where crawl_id = {crawl_id}) using (seed)
