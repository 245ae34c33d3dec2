-- One row per URL that was not fetched, or not read in full, and per link whose target would not tell a robot.
select coalesce(reason, state) as list, null as heading, url, detail, null as target_url
from urls
where state <> 'fetched' and ({on_site:url} or {on_site:parent_url})

union all

select 'flawed', null, url, error, null from pages where status < 300 and not starts_with(error, 'no listing') and {on_site:url}

union all

select distinct 'unverified', target_url || ': ' || why, source_url, null, target_url
from unverified_links
where status is not null and {on_site:source_url}
