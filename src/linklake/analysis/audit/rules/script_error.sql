-- severity: warning
-- meaning: A page's scripts threw an error that nothing caught.
-- fix: Open the page with the browser's console, and correct the script.
-- about: links
-- needs: rendered_pages
select url, script_errors[1] || if(len(script_errors) > 1, ' (and ' || len(script_errors) - 1 || ' more)', '') as detail
from fetched
where is_page and len(script_errors) > 0
