-- One row per link on a page, over all crawls.
select * exclude (filename, live)
from _links
where not live and crawl_id in (from _published)

union all

select * exclude (filename, live)
from _links
anti join (select crawl_id, url as source_url from _hidden) using (crawl_id, source_url)
-- A live part counts once its pages, which are written last, are there.
where live and crawl_id not in (from _published) and parse_filename(filename) in (from _counted)
