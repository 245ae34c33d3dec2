-- One row: the number of the latest crawl that did not fail.
select max(crawl_id) as crawl_id from (from _crawls union all from _live_crawls) where state <> 'failed'
