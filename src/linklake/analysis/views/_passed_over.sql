-- One row per silent URL of the latest crawl that was only one of several tries for a bare domain.
select unnest(passed_over) as url from _starts((select list(distinct crawl_id) from urls where depth = 0))
