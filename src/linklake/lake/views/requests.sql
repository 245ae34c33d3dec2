-- One row per HTTP request of the latest crawl.
from all_requests where crawl_id = (from _latest)
