-- One row per URL that was requested as a sitemap or feed, or turned out to be one.
with dates as (
    select
        source_url as url,
        max(lastmod) as latest_entry_at,
        max(lastmod) filter (lastmod < now() + interval 1 day) as published_at
    from {links}
    where lastmod is not null
    group by source_url
)

select
    url, parent_url, via, kind, depth, redirect_url, title, fetched_at, latest_entry_at, published_at,
    coalesce(error, if(status >= 400, 'status ' || status, null)) as error
from {pages} as pages
join listings using (url)
left join dates using (url)
order by depth, hops, url
