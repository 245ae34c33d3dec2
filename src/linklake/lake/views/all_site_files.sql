-- One row per robots.txt that a crawl obeyed, and per other well-known file that it asked for, over all crawls.
select * exclude (filename)
from (from _site_files union all from _live_site_files)
qualify row_number() over (partition by crawl_id, site, name order by fetched_at desc) = 1
