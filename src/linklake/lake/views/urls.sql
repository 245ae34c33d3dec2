-- One row per URL that was seen in the latest crawl.
from all_urls where crawl_id = (from _latest)
