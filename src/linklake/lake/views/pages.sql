-- One row per URL that was requested in the latest crawl.
from all_pages where crawl_id = (from _latest)
