-- One row per settled page, with its final path.
select pages.* replace (
    frontier.depth as depth,
    frontier.parent_url as parent_url,
    frontier.hops as hops,
    frontier.place as place
)
from {pages} as pages
join frontier on frontier.key = md5_number(pages.url)
where frontier.state = 'fetched'
