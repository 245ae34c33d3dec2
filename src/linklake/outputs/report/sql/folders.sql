-- One row per folder, the largest first.
select host || folder as folder, pages, error_share, languages, median_words, pagerank
from folders
order by pages desc, 1
