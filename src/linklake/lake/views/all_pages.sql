-- One row per URL that was requested in a crawl, over all crawls.
select * exclude (filename, live)
from _pages
where live <> (crawl_id in (from _published))
