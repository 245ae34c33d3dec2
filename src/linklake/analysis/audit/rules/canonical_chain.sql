-- severity: warning
-- meaning: The page that another names as canonical names yet another, or the first one back.
-- fix: Name the same URL as canonical on all the copies, and on that page itself.
-- needs: canonical_targets, canonical_pages
select first.url, first.target_url || ' names ' || second.target_url || ' as canonical' as detail, first.target_url
from canonicals as first
join canonicals as second on second.url = first.page
where first.page <> first.url and second.page <> second.url
