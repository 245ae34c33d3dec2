-- severity: notice
-- meaning: A link within a site leads to a redirect.
-- fix: Link to the redirect's last URL.
-- per: link
select source_url as url, target_url || ' redirects to ' || final_url as detail, target_url, text
from troubled_links
where failure is null and final_url is not null and internal and final_url <> target_url
