-- One row per site whose robots.txt names agents and shuts them out of all of it.
select 'blockers' as list, site || '/robots.txt' as url, string_agg(agent, ', ' order by agent) as detail
from (select crawl_id, site, agents, unnest(named_agents) as agent from all_site_files where name = 'robots.txt')
semi join (select crawl_id, site_of(final_url) as site from census where state in ('live', 'blocked')) using (crawl_id, site)
where agents[agent] = 'none'
group by site
