-- An https URL with the scheme http, whose default port is not written.
create temp macro _as_http(url) as regexp_replace(url, '^https(://[^/]+?)(:80)?/', 'http\1/')
