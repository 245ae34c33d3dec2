-- The sections that a URL lies in: its site, and its first one, two and three folders.
create temp macro _sections_of(url) as list_distinct([
    regexp_extract(url, '^[a-z]+://[^/]+/'),
    regexp_extract(url, '^[a-z]+://[^/]+/([^/?]*/){0,1}'),
    regexp_extract(url, '^[a-z]+://[^/]+/([^/?]*/){0,2}'),
    regexp_extract(url, '^[a-z]+://[^/]+/([^/?]*/){0,3}')
])
