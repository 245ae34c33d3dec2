-- One row per kind of crawl, with the monitored site that is due for it first. A feed crawl counts only before a full one.
with due as (
    select site, 'full' as kind, next_full_crawl as due_at from sites where crawl_enabled
    union all
    select site, 'feed', next_feed_crawl from sites
    where crawl_enabled and next_feed_crawl < next_full_crawl and coalesce(redirects_to, site) in (select site from feeds)
)

select kind, arg_min(site, (due_at, site)) as site, min(due_at) as due_at, min(due_at) <= now() as is_overdue
from due
where due_at is not null
group by kind
order by due_at
