-- One row per link on a page of its site's last full crawl or since.
from all_links semi join (select crawl_id, url as source_url from _current) using (crawl_id, source_url)
