-- One row per site that a crawl asked for a page.
with asked as (
    select site_of(url) as site, url, fetched_at, status, error, (depth, place, hops, url) as nearness
    from {pages}
    where url not in (select url from listings where listing)
)

select
    site,
    arg_min(url, nearness) as url,
    min(fetched_at) as first_seen,
    if(bool_or(status < 400), null, arg_min(coalesce(error, 'status ' || status), nearness)) as error
from asked
group by site
