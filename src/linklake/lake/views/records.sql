-- One row per result or failure of an extractor in the latest crawl.
from all_records where crawl_id = (from _latest)
