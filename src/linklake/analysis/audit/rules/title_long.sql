-- severity: notice
-- meaning: A title has over 60 characters, so search results cut it.
-- fix: Shorten the title, and put what matters first.
-- needs: indexable_pages
select url, length(title) || ' characters: "' || title || '"' as detail from indexable where length(title) > 60
