-- One row per host and known agent: whether robots.txt lets it have `all`, `some` or `none` of the host, and names it.
with files as (
    -- A host's own word is that of its https origin.
    from site_files where name = 'robots.txt'
    qualify row_number() over (partition by host order by found is null, site ^@ 'http:', site) = 1
)

select host, agent, access, list_contains(named_agents, agent) as named
from (select host, unnest(map_keys(agents)) as agent, unnest(map_values(agents)) as access, named_agents from files)
