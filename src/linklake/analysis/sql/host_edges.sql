-- One row per host and other host that it links to without nofollow.
select distinct source_host, target_host, source_domain, target_domain
from links
where kind = 'a' and source_host <> target_host and not nofollow
