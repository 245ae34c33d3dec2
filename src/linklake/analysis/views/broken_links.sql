-- One row per link whose target fails, directly or at the end of its redirects. A target that was not checked is not broken.
select source_url, target_url, text, status, error
from links
join (from _failures where why is null) as broken on broken.url = links.target_url
where kind not in ('redirect', 'form', 'other')
