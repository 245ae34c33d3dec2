-- severity: warning
-- meaning: A page has no meta description, or an empty one.
-- fix: Add a meta description of a sentence or two, for search results to show.
-- needs: indexable_pages
select url, 'no meta description' as detail from indexable where description is null
