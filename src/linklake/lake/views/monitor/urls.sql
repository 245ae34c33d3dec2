-- One row per URL that was seen in its site's last full crawl or since.
from all_urls semi join _current using (url, crawl_id)
