-- One row per site of which the crawl may lack pages that links lead to.
select site_of(url) as site
from urls
where via <> 'asset' and (
    state = 'pending' or reason in ('scope', 'max_depth', 'max_pages', 'max_pages_per_host', 'host_down', 'crawl_delay', 'excluded')
)

union

-- It was entered by a sitemap, or from another site.
select site_of(url)
from pages
group by all
having not bool_or(
    coalesce(kind = 'html' and status = 200 and depth = 0 and url not in (select url from urls where via = 'sitemap_file'), false)
)
