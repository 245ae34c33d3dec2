-- One row per link on a page, over all crawls.
select * exclude (filename) from _links
union all
from _unfinished_links
