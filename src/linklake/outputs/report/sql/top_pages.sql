-- One row per good page, by its rank without navigation.
select url, title, content_pagerank, inlinks, click_depth
from page_ranks
join pages using (url)
where {on_site:url}
order by content_pagerank desc, url
