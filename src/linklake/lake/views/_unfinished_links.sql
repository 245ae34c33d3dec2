-- One row per link on a page of an unfinished crawl, but for the pages that may fall outside a budget.
select * exclude (filename)
from _live_links
anti join (select crawl_id, url as source_url from _unsettled where provisional) using (crawl_id, source_url)
