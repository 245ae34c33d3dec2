-- One row: the number of the newest crawl, even a failed one, or a list of dead URLs would show the results of the list before it.
select arg_max(crawl_id, (kind = 'crawl', crawl_id)) as crawl_id from crawls
