-- severity: error
-- meaning: A link leads to an error or to no answer, directly or at the end of its redirects.
-- fix: Correct or remove the link, or bring its target back.
-- about: links
-- per: link
-- needs: link_targets
select source_url as url, target_url || ': ' || failure as detail, target_url, text
from troubled_links
where failure is not null and role = 'link'
