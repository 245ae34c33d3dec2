-- One row per site that a crawl asked for a page, or kept away from because it is blocked.
with asked as (
    select site_of(url) as site, url, fetched_at, status, error, (frontier.depth, place, frontier.hops, url) as nearness
    from frontier
    join {pages} as pages using (url)
    where not listing
)

select
    site,
    arg_min(url, nearness) as url,
    min(fetched_at) as first_seen,
    if(bool_or(status < 400), null, arg_min(coalesce(error, 'status ' || status), nearness)) as error
from asked
group by site

union all by name

select distinct site_of(url) as site, now() as first_seen
from frontier
where reason = 'blocked' and site not in (select site from asked)
