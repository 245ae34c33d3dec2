-- One row per record of an unfinished crawl, but for the pages that may fall outside a budget.
select * exclude (filename)
from _live_records
anti join (select crawl_id, url from _unsettled where provisional) using (crawl_id, url)
