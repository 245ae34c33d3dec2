-- One row per HTTP request, over all crawls.
select * exclude (filename, live)
from _requests
where live <> (crawl_id in (from _published)) and (not live or parse_filename(filename) in (from _counted))
