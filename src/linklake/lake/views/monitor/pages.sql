-- One row per URL that was requested in its site's last full crawl or since.
from all_pages semi join _current using (url, crawl_id)
