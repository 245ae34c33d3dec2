-- severity: warning
-- meaning: The page that another names as canonical says noindex, so neither is indexed.
-- fix: Take noindex off that page, or name another as canonical.
-- needs: canonical_targets, canonical_pages
select canonicals.url, target_url || ' says noindex' as detail, target_url
from canonicals
semi join (from fetched where not_judged = 'noindex' and status = 200) as target on target.url = page
