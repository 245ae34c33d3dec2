-- One row per seed of the newest crawl, as it was given and in that order: its state, and what it runs. See docs/census.md.
select * exclude (crawl_id, position, _seed, _site, _versions), position, crawl_id
from _census([(from _last_given)])
order by position
