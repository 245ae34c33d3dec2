-- One row per URL that the old crawl of a pair left open, with the earlier crawl whose answer stands in for the old one's.
-- Left open are the URLs without a clear answer, and the pages that were found on those when they last had one.
create temp macro _carried(old_id, new_id, by_site) as table
with recursive pairs as materialized (
    from _pairs(old_id, new_id, by_site)
),

answers as not materialized (
    select crawl_id, url, parent_url, site_of(url) as site, _turned_away(status, headers) is null as is_answer,
        _is_clear(status, headers, kind, error) and error is null and (depth > 0 or status < 400) as is_clear
    from all_pages
),

unclear as (
    select crawl_id, url, site_of(url) as site from all_urls where state <> 'fetched' and reason is distinct from 'scope'
    union all
    select crawl_id, url, site from answers where not is_clear
),

-- Mostly there are none, and then no earlier crawl is read.
reopened as materialized (
    select url, old_crawl
    from (select url, old_crawl, new_crawl from unclear join pairs using (site) where crawl_id = old_crawl)
    semi join (select url, crawl_id as new_crawl from answers where is_clear) using (url, new_crawl)
),

earlier as not materialized (
    from answers
    where if(by_site, (crawl_id, site) in (select (crawl_id, site) from full_crawls), crawl_id in (select crawl_id from crawls where kind = 'crawl'))
),

spans as materialized (
    select old_crawl, min(last_clear) as first_crawl
    from (
        select url, old_crawl, max(crawl_id) as last_clear
        from earlier join reopened using (url) where is_clear and crawl_id < old_crawl group by all
    )
    group by old_crawl
),

unseen as materialized (
    from _unseen_origins((select range(min(first_crawl), max(old_crawl) + 1) from spans where not by_site))
),

known as materialized (
    select url, old_crawl, arg_max(parent_url, crawl_id) as parent_url,
        max(crawl_id) filter (is_answer and (is_clear or (crawl_id, site) not in (select (crawl_id, origin) from unseen))) as last_answer,
        max(crawl_id) filter (is_clear) as last_clear
    from earlier
    join (select old_crawl, unnest(range(first_crawl, old_crawl + 1))::integer as crawl_id from spans) using (crawl_id)
    where not by_site or (site, old_crawl) in (select (site, old_crawl) from pairs)
    group by url, old_crawl
),

left_open as (
    select url, old_crawl, last_answer, last_clear from known semi join reopened using (url, old_crawl)
    union
    select child.url, child.old_crawl, child.last_answer, child.last_clear
    from left_open as parent
    join known as child on child.parent_url = parent.url and child.old_crawl = parent.old_crawl
    where child.last_answer >= parent.last_clear and child.last_clear is distinct from child.old_crawl
)

select url, old_crawl, last_answer as crawl_id from left_open where last_answer < old_crawl
