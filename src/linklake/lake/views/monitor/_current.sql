-- One row per URL that was seen in its site's last full crawl or a later feed crawl, with the crawl that counts:
-- the newest that fetched it, if any did.
with last_full as (
    select site, max(crawl_id) as full_id from full_crawls group by site
)

select url, arg_max(crawl_id, (state = 'fetched', crawl_id)) as crawl_id
from all_urls
join (select crawl_id, kind from crawls) using (crawl_id)
left join last_full as own on own.site = site_of(url)
-- A URL outside the monitored sites goes with the page that named it.
left join last_full as parent on parent.site = site_of(parent_url)
where case kind
    when 'full' then crawl_id = coalesce(own.full_id, parent.full_id)
    when 'feed' then crawl_id > coalesce(own.full_id, parent.full_id, 0)
end
group by url
