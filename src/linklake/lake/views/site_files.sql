-- One row per robots.txt that the latest crawl obeyed, and per other well-known file that it asked for.
from all_site_files where crawl_id = (from _latest)
