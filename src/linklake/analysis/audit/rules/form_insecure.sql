-- severity: warning
-- meaning: A form on an https page is sent over http, which browsers warn of.
-- fix: Give the form an action on https.
-- per: link
select distinct source_url as url, 'a form is sent to ' || target_url as detail, target_url
from special_links
anti join (from fetched where upgrades_requests) on url = source_url
where kind = 'form' and source_url ^@ 'https:' and target_url ^@ 'http:'
