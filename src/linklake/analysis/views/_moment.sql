-- A date as sites write it: in ISO 8601, as Shopify and feeds do, or in English words.
create temp macro _moment(written) as coalesce(
    try_cast(regexp_replace(written, ' ([-+]\d{4})$', '\1') as timestamptz),
    try_strptime(replace(written, 'GMT', '+0000'), ['%a, %d %b %Y %H:%M:%S %z']),
    try_strptime(written, ['%B %d, %Y', '%b %d, %Y', '%d %B %Y', '%d %b %Y'])::timestamptz
)
