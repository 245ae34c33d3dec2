-- One row per origin that one of these crawls could not see. A host whose links are only checked is no site of the crawl.
create temp macro _unseen_origins(crawl_ids) as table
select distinct crawl_id, unnest(origins) as origin
from _site_results(crawl_ids)
where not is_seen and (is_seed or site in (from _known_sites))
