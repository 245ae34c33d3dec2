-- One row per result or failure of an extractor, over all crawls.
select * exclude (filename) from _records
union all
from _unfinished_records
