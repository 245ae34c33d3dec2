-- Whether the name in a query's NAME=VALUE matches this regular expression.
create temp macro _is_named(pair, pattern) as
    coalesce(regexp_full_match(try(url_decode(replace(split_part(pair, '=', 1), '+', ' '))), nullif(pattern, ''), 'i'), false)
