-- severity: warning
-- meaning: A page names several URLs as canonical, so search engines ignore them all.
-- fix: Keep one canonical link. A theme and a plugin may each add their own.
select source_url as url, 'both ' || min(target_url) || ' and ' || max(target_url) as detail, max(target_url) as target_url
from special_links
semi join canonicals on url = source_url
where kind = 'canonical'
group by source_url
having min(target_url) <> max(target_url)
