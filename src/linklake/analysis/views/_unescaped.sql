-- Text without HTML's character references, which many sites leave in their JSON-LD.
create temp macro _unescaped(written) as list_reduce(
    regexp_extract_all(written, '&(?:#\d{2,5}|#x[\da-fA-F]{2,4}|amp|quot|apos|lt|gt|nbsp);'),
    lambda text, name: replace(text, name, coalesce(
        map {'&amp;': '&', '&quot;': '"', '&apos;': '''', '&lt;': '<', '&gt;': '>', '&nbsp;': ' '}[name],
        try(chr(replace(trim(name, '&#;'), 'x', '0x')::int)),
        name
    )),
    written
)
