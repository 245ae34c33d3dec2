-- One row per settled page, with its final path. Format 1 has the place in the page's row alone.
select pages.* replace (
    frontier.depth as depth,
    frontier.parent_url as parent_url,
    frontier.hops as hops,
    coalesce(frontier.place, pages.place) as place
)
from {pages} as pages
join frontier on frontier.key = md5_number(pages.url)
where frontier.state = 'fetched'
