-- One row per link between domains, those between crawled ones first.
select source_domain, target_domain, links, target_domain in (select domain from pages) as crawled
from domain_links
where source_domain in (select domain from pages where {on_site:url}) or target_domain in (select domain from pages where {on_site:url})
order by crawled desc, links desc, source_domain, target_domain
