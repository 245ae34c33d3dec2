-- One row per crawl that prune keeps.
with recent as (
    select crawl_id, kind
    from crawls
    where state = 'finished' and kind in ('crawl', 'visit')
    qualify row_number() over (partition by kind order by crawl_id desc) <= {keep}
),

recent_of_site as (
    select crawl_id, site from full_crawls qualify row_number() over (partition by site order by crawl_id desc) <= {keep}
),

oldest_of_site as (
    select site, min(crawl_id) as full_id from recent_of_site group by site
),

results as materialized (
    from _site_results((select list(crawl_id) from crawls where kind = 'crawl'))
),

latest as (
    select crawl_id from crawls
    where kind = 'crawl' and crawl_id >= (select coalesce(min(crawl_id), 0) from recent where kind = 'crawl')
)

select crawl_id from recent
union
from latest
union
select max(crawl_id) from results where result = 'whole' group by site
union
-- What was last seen of a site, before a kept crawl could not see it.
select max(seen.crawl_id)
from (from results semi join latest using (crawl_id) where is_seed and not is_seen) as unseen
join results as seen on seen.site = unseen.site and seen.crawl_id < unseen.crawl_id and seen.is_seen and seen.pages > 0
group by unseen.site, unseen.crawl_id
union
select crawl_id from recent_of_site
union
select crawl_id
from all_pages
semi join (select crawl_id from crawls where kind = 'feed') using (crawl_id)
join oldest_of_site on site = site_of(url)
where crawl_id > full_id
union
select crawl_id
from crawls
where finished_at is null
    or crawl_id = (select max(crawl_id) from crawls)
