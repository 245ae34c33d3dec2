-- One row per URL that was requested in a crawl, over all crawls.
select * exclude (filename) from _pages
union all
from _unfinished_pages
