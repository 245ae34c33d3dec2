-- One row per finding. Those about one target come under one heading.
select
    rule as list,
    if(starts_with(detail, target_url), detail, null) as heading,
    url,
    if(heading is null, detail, '“' || nullif(text, '') || '”') as detail,
    target_url,
    inlinks
from audit
where {on_site:url}
