-- One row per URL that differs between the latest crawl and the one before; under monitor, its site's last two.
from changes_between(
    (select max(crawl_id) from crawls where kind = 'crawl' and state <> 'failed' and crawl_id < (from _latest)),
    (from _latest)
)
