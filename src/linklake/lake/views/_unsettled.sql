-- One row per page that is stored, but whose level has not settled.
select crawl_id, url, provisional
from _live_pages
anti join (select crawl_id, url from _live_urls where state = 'fetched') using (crawl_id, url)
