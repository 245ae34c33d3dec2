-- One row per origin that the newest crawl sent a request to: what its connection showed, or why there was none.
from all_origins where crawl_id = (from _last_given)
