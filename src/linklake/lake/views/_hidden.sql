-- One row per page that was fetched ahead under a page budget, and is not known to lie within it.
select crawl_id, url
from (from _pages where live and provisional)
anti join (select crawl_id, url from _urls where live and state = 'fetched') using (crawl_id, url)
