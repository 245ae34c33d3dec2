-- One row per finding on the worst pages: those with the most errors, then warnings, then notices, then pages that link there.
with worst as (
    select
        url,
        count(*) filter (severity = 'error') as errors,
        count(*) filter (severity = 'warning') as warnings,
        count(*) filter (severity = 'notice') as notices,
        count(*) over () as pages,
        row_number() over (order by errors desc, warnings desc, notices desc, max(inlinks) desc, url) as place
    from audit
    where {on_site:url}
    group by url
    qualify place <= 500
)

select url, errors, warnings, notices, pages, severity, rule, detail, target_url
from worst
join audit using (url)
qualify row_number() over (partition by url order by list_position(['error', 'warning', 'notice'], severity), rule, detail) <= 50
order by place, list_position(['error', 'warning', 'notice'], severity), rule, detail
