-- severity: notice
-- meaning: A page on https links to a URL on http.
-- fix: Link to its https URL, if it has one.
-- per: link
select source_url as url, target_url || ' is not on https' as detail, target_url, arg_min(text, position) as text
from links
semi join (from fetched where is_page) on url = source_url
-- A link to localhost is an instruction for the reader.
where kind = 'a' and source_url ^@ 'https:' and target_url ^@ 'http:' and target_host <> 'localhost'
group by source_url, target_url
