-- One row per URL that a crawl saw, over all crawls.
select * exclude (filename) from _urls
union all
from _unfinished_urls
