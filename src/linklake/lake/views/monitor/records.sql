-- One row per result or failure of an extractor on a page of its site's last full crawl or since.
from all_records semi join _current using (url, crawl_id)
