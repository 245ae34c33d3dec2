-- severity: error
-- meaning: The URL that a page names as canonical gives an error or no answer.
-- fix: Name the page's own URL, or that of a working copy, as canonical.
-- about: links
-- per: link
-- needs: canonical_targets
select source_url as url, target_url || ': ' || failure as detail, target_url
from troubled_links
where failure is not null and role = 'canonical'
