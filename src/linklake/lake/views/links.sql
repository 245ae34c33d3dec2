-- One row per link on a page of the latest crawl.
from all_links where crawl_id = (from _latest)
