-- Whether nothing answered at a URL. A proxy or a gateway says that with 502 or 504.
create temp macro _is_silent(state, reason, detail, status) as coalesce(
    case
        when state = 'fetched' then coalesce(status in (502, 504), true)
        when reason = 'robots_unreachable' then regexp_matches(detail, '^\S+: (connection:|dns:|tls:|timeout:|status 50[24])')
        else reason = 'private_address'
    end,
    false
)
