-- One row per domain and other domain that it links to without nofollow.
select distinct source_domain, target_domain
from links
where kind = 'a' and not internal and not nofollow and source_domain <> target_domain
