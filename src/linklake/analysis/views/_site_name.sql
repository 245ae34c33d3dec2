-- The name of a URL's site, as its owner knows it: the host without www, and any port.
create temp macro _site_name(url) as regexp_extract(url, '^[a-z]+://(?:www\.)?([^/]+)', 1)
