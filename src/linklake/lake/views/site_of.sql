-- A URL's site, which is its origin.
create temp macro site_of(url) as regexp_extract(url, '^[a-z]+://[^/]+')
