-- A relative URL, in one of the forms that parse/relative_urls.py gives, as it is meant on the page at this URL.
create temp macro _resolved(relative, url) as case
    when relative ^@ '//' then split_part(url, '//', 1) || relative
    when relative ^@ '/' then site_of(url) || relative
    when relative ^@ '?' then split_part(url, '?', 1) || relative
    when relative ^@ '.' then
        site_of(url)
        || coalesce(array_to_string(
            string_split(split_part(url, '?', 1)[length(site_of(url)) + 1:], '/')[:-2 - length(regexp_extract(relative, '^(\.\./)*')) // 3],
            '/'
        ), '')
        || '/' || regexp_replace(relative, '^(\./|(\.\./)+)', '')
    else url || relative
end
