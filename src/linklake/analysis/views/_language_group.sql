-- A language tag's first part, with one code for languages that the detector cannot tell apart. Null for one that it does not know.
create temp macro _language_group(tag) as list_transform([regexp_extract(lower(tag), '^([a-z]{2})([-_]|$)', 1)], lambda code: case
    when code in ('no', 'nb', 'nn') then 'no'
    when code in ('hr', 'bs', 'sr', 'sh') then 'hr'
    when code in ('id', 'ms', 'in') then 'id'
    when code in ('he', 'iw') then 'he'
    when code <> '' and contains(
        'af am ar az be bg bn ca co cs cy da de el en eo es et eu fa fi fr fy ga gd gl gu ha hi ht hu hy ig is it ja jv ka kk km kn '
        || 'ko ku ky la lb lo lt lv mg mi mk ml mn mr mt my ne nl ny pa pl ps pt ro ru sd si sk sl sm sn so sq st su sv sw ta te tg '
        || 'th tl tr uk ur uz vi xh yi yo zh zu',
        code
    ) then code
end)[1]
