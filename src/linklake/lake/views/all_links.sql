-- One row per link on a page, over all crawls.
select * exclude (filename, live)
from _links
where live <> (crawl_id in (from _published))
    -- A live part counts once its pages, which are written last, are there.
    and (not live or parse_filename(filename) in (from _counted))
