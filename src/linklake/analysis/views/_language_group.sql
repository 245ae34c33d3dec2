-- A language tag's first part, with one code for languages that the detector cannot tell apart. Null if it names none.
create temp macro _language_group(tag) as coalesce(
    map {
        'nb': 'no', 'nn': 'no', 'bs': 'hr', 'sr': 'hr', 'sh': 'hr', 'ms': 'id', 'in': 'id', 'iw': 'he', 'ji': 'yi', 'mo': 'ro'
    }[regexp_extract(lower(tag), '^([a-z]{2})([-_]|$)', 1)],
    nullif(regexp_extract(lower(tag), '^([a-z]{2})([-_]|$)', 1), '')
)
