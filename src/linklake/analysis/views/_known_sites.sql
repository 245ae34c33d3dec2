-- One row per site of which some crawl has read a page, and per seed's site that leads to one.
select site from sites where start_url is not null
union
select site_of(url) from all_pages where depth = 0 and status < 400
