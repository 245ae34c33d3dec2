-- One row per folder, the largest first.
select host || folder as folder, pages as urls, error_share, languages, median_words, pagerank
from folders
where host in (select host from pages where {on_site:url})
order by urls desc, 1
