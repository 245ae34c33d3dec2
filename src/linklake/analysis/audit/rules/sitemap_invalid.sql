-- severity: warning
-- meaning: A sitemap is no valid XML, or has entries without a URL.
-- fix: Correct it. An & in a URL is written as &amp;.
-- about: links
-- needs: sitemaps
select url, replace(error, 'broken sitemap: ', '') as detail
from pages
where kind = 'sitemap' and error ^@ 'broken sitemap: '
