-- One row per domain, the most crawled and linked first.
select domain, hosts, pages, error_share, bytes, median_latency_ms, languages, linking_domains, linked_domains
from domains
order by pages desc, linking_domains desc, domain
