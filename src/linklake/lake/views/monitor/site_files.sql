-- One row per robots.txt and other well-known file of a site, as the last crawl to ask found it.
from all_site_files qualify row_number() over (partition by site, name order by crawl_id desc) = 1
