-- One row per crawl.
select * exclude (filename, live)
from _crawls
qualify row_number() over (partition by crawl_id order by live, filename desc) = 1
order by crawl_id
