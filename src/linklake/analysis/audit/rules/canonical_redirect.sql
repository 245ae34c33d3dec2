-- severity: warning
-- meaning: The URL that a page names as canonical redirects.
-- fix: Name the redirect's last URL as canonical.
-- about: links
-- needs: canonical_targets
select canonicals.url, target_url || ' redirects to ' || final_url as detail, target_url
from canonicals
join troubled on troubled.url = target_url
where failure is null and final_url is not null
