-- severity: notice
-- meaning: A link leads to a redirect: to any on its own host, or to a permanent one elsewhere.
-- fix: Link to the redirect's last URL.
-- per: link
-- needs: link_targets
select source_url as url, target_url || ' redirects to ' || final_url as detail, target_url, text
from troubled_links
where failure is null and final_url is not null and (
    internal or target_url in (select url from fetched where status in (301, 308))
)
