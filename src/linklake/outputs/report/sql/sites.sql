-- One row per site with a seed, a page or a finding, the worst first. One that could not be seen is worst.
with found as (
    select
        _site_name(url) as site,
        count(*) filter (severity = 'error') as errors,
        count(*) filter (severity = 'warning') as warnings,
        count(*) filter (severity = 'notice') as notices
    from audit
    group by all
),

read as (
    select _site_name(url) as site, count(*) as html_pages from audit_pages group by all
),

seeded as (
    select _site_name(site) as site, max(list_position(['whole', 'partial', 'down', 'turned_away'], result)) as outcome
    from site_results
    group by 1
)

select
    site,
    coalesce(['seen in full', 'seen in part', 'down', 'turned the crawler away'][outcome], 'found by links') as result,
    coalesce(html_pages, 0) as html_pages,
    coalesce(errors, 0) as errors,
    coalesce(warnings, 0) as warnings,
    coalesce(notices, 0) as notices
from seeded
full join read using (site)
full join found using (site)
order by coalesce(outcome > 2, false) desc, errors desc, warnings desc, notices desc, site
