-- severity: warning
-- meaning: An img element has no alt attribute. An empty one, alt="", is not missing.
-- fix: Describe the image in alt, or write alt="" if it is decoration.
-- per: link
-- needs: indexable_pages, link_attributes
select distinct source_url as url, target_url || ' has no alt' as detail, target_url
from special_links
semi join indexable on indexable.url = source_url
where kind = 'asset' and tag = 'img' and alt is null
