-- severity: notice
-- meaning: A page is over 4 clicks from the nearest seed.
-- fix: Link to it from a page nearer the start.
-- needs: indexable_pages, depth
select url, clicks || ' clicks from a seed' as detail from indexable join clicks on page = hash(url) where clicks > 4
