-- severity: warning
-- meaning: A page has no title, or an empty one.
-- fix: Add a title element that says what the page is about.
-- needs: indexable_pages
select url, 'no title' as detail from indexable where title is null
