-- A URL's host.
create temp macro _host_of(url) as regexp_extract(url, '^[a-z]+://(\[.*?\]|[^/:]+)', 1)
