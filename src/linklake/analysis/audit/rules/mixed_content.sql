-- severity: error
-- meaning: A page on https loads a file or a frame over http, which browsers block or rewrite.
-- fix: Load it over https.
-- per: link
select distinct source_url as url, target_url || ' is loaded over http' as detail, target_url
from special_links
where kind in ('asset', 'frame') and source_url ^@ 'https:' and target_url ^@ 'http:'

union all

select source_url, target_url || ' redirects to ' || final_url || ', which is loaded over http', target_url
from troubled_links
where role = 'asset' and source_url ^@ 'https:' and target_url ^@ 'https:' and final_url ^@ 'http:'
