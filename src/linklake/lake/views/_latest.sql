-- One row: the number of the latest crawl that did not fail.
select max(crawl_id) as crawl_id
from (select crawl_id from _crawls group by crawl_id having not bool_or(state = 'failed'))
