-- One row per origin, as the last crawl to send it a request found it.
from all_origins qualify row_number() over (partition by origin order by crawl_id desc) = 1
