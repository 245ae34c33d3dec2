-- One row per host of which the crawl has left pages out, by its own limits or for want of an answer.
select distinct host
from urls
where via <> 'asset' and (
    state = 'pending' or reason in ('max_depth', 'max_pages', 'max_pages_per_host', 'host_down', 'crawl_delay', 'excluded')
)
