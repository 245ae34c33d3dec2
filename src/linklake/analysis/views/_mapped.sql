-- A URL with its beginning replaced, by the longest key of url_map that it starts with.
-- The values count as keys that change nothing, since one may start with its key, as /v2/ does with /.
create temp macro _mapped(url, url_map) as if(
    len(map_keys(url_map)) = 0,
    url,
    coalesce(
        list_max([
            (len(prefix), coalesce(url_map[prefix], prefix) || url[len(prefix) + 1:])
            for prefix in (map_keys(url_map) || map_values(url_map)) if starts_with(url, prefix)
        ])[2],
        url
    )
)
