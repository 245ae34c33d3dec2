-- A price as a number. schema.org asks for 1299.00, but sites also write $1,299.00 and 1.299,00 €. Null for a range.
create temp macro _price(written) as list_transform(
    [regexp_extract(regexp_replace(written, '(\d)[\s\x{a0}\x{202f}'']', '\1', 'g'), '^(?:\D*\pL\.\s*|\D*?)(\.?\d(?:[\d.,]*\d)?)\D*$', 1)],
    lambda digits: try_cast(
        case
            when regexp_matches(digits, ',\d\d?$|^0,') then replace(replace(digits, '.', ''), ',', '.')
            when regexp_matches(digits, '\..*\.') then replace(digits, '.', '')
            else replace(digits, ',', '')
        end as double
    )
)[1]
