-- severity: warning
-- meaning: A page that does not exist is answered with status 200.
-- fix: Answer with status 404 or 410, and correct the links to the page.
-- needs: probes
select url, 'status 200, but it says "' || if(_says_not_found(title), title, h1) || '"' as detail
from indexable
where _says_not_found(title) or _says_not_found(h1)
