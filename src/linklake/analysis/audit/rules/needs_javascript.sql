-- severity: warning
-- meaning: A page is empty until its scripts run, so many crawlers see nothing. Its content and links were not checked.
-- fix: Render the page on the server. To check it as it is, crawl with --auto-render.
-- about: links
select url, 'empty without JavaScript; see --auto-render' as detail
from fetched
where is_page and is_whole and needs_scripts
