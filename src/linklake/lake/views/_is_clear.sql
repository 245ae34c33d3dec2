-- Whether a row of `pages` tells what is at its URL. A server's error, a refusal of robots and a cut body do not.
create temp macro _is_clear(status, headers, kind, error) as coalesce(
    status < 500 and status <> 408 and _turned_away(status, headers) is null
        and (error is null or kind is distinct from 'html' and not regexp_matches(error, '^(incomplete|timeout|encoding):')),
    false
)
