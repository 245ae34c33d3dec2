-- severity: error
-- meaning: A page on https loads a file or a frame over http, which browsers block or rewrite.
-- fix: Load it over https.
-- per: link
select distinct source_url as url, target_url || ' is loaded over http' as detail, target_url
from special_links
where kind in ('asset', 'frame') and source_url ^@ 'https:' and target_url ^@ 'http:'
