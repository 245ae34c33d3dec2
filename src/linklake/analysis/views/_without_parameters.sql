-- A URL without the query parameters that a crawl drops. `names` is the `parameter_names` of its settings.
create temp macro _without_parameters(link, names) as split_part(link, '?', 1) || coalesce('?' || nullif(
    array_to_string(
        list_filter(
            string_split(link[strpos(link, '?') + 1:], '&'),
            lambda pair: not _is_named(pair, names ->> 'dropped') or _is_named(pair, names ->> 'kept')
        ),
        '&'
    ),
    ''
), '')
