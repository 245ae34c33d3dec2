-- One row per link whose target would not tell a robot whether it works.
select source_url, target_url, status, why
from links
join (from _failures where why is not null) as unverified on unverified.url = links.target_url
where kind not in ('redirect', 'form', 'other')
