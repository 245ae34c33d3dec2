-- severity: warning
-- meaning: A page has no h1 heading, or only empty ones.
-- fix: Mark the page's main heading as h1.
-- needs: indexable_pages
select url, 'no h1' as detail
from indexable
where h1 is null and coalesce(len(list_filter(headings, lambda heading: heading.level = 1 and heading.text is not null)), 0) = 0
