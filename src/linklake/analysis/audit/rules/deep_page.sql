-- severity: notice
-- meaning: A page is over 4 clicks from the nearest seed.
-- fix: Link to it from a page nearer the start.
-- needs: indexable_pages, depth, all_paths
select url, clicks || ' clicks from a seed' as detail
from indexable
join clicks on page = hash(url)
-- A page that was not seen may hold a shorter path.
where clicks > 4 and site_of(url) not in (select site from unseen where clicks < 4)
