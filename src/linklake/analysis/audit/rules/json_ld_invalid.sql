-- severity: warning
-- meaning: A JSON-LD script is no valid JSON, so search engines ignore its data.
-- fix: Correct it. Have the template write it with a JSON encoder.
-- needs: indexable_pages, markup
select url, json_ld_errors[1] || if(len(json_ld_errors) > 1, '; and ' || (len(json_ld_errors) - 1) || ' more', '') as detail
from pages
semi join indexable using (url)
where len(json_ld_errors) > 0
