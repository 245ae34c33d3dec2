-- One row per seed of each crawl with `--census`: the columns of `census`, and when that crawl began.
select * exclude (crawl_id, position, _seed, _site, _versions), position, crawl_id
from _census((select list(crawl_id) from crawls where (settings ->> 'census') = 'true' and kind in ('crawl', 'full')))
join (select crawl_id, started_at from crawls) using (crawl_id)
order by crawl_id, position
