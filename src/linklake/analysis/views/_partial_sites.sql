-- One row per site of which the crawl has left pages out, by its own limits or for want of an answer.
select distinct site_of(url) as site
from urls
where via <> 'asset' and (
    state = 'pending' or reason in ('max_depth', 'max_pages', 'max_pages_per_host', 'host_down', 'crawl_delay', 'excluded')
)
