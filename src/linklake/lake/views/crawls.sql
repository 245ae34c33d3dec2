-- One row per crawl.
select * exclude (filename)
from (from _crawls union all from _live_crawls)
qualify row_number() over (partition by crawl_id order by filename desc) = 1
order by crawl_id
