-- One row per finding that only one of two crawls has. It is new or fixed only if the other crawl could have found it.
with recursive answers as materialized (
    select *, false as is_old from ({answers})
    union all
    select *, true from read_parquet({old_answers})
),

sides as materialized (
    select *, if(list_contains({per_link}, rule), target_url, null) as link
    from (
        select *, false as is_old from audit where {compared}
        union all
        select *, true from read_parquet({old_findings}) where {compared}
    )
    where {in_run}
        and site_of(url) not in (select unnest({unseen})) and coalesce(site_of(target_url), '') not in (select unnest({unseen}))
),

-- The URLs that one crawl has tried, and that the other does not know of.
unmet as materialized (
    from answers qualify is_tried and count(*) over (partition by url) = 1
),

unread as materialized (
    select url, not is_old as is_old from answers where not has_shown_links
),

-- They were found on a page or a sitemap that the other crawl could not read.
hidden as (
    select unmet.url, is_old from unmet semi join (select url as parent_url, is_old from unread) using (parent_url, is_old)
    union
    select unmet.url, is_old from unmet join (select url as parent_url, is_old from hidden) using (parent_url, is_old)
),

-- The later crawl drops one of their parameters.
renamed as materialized (
    select url from unmet, (select settings::json -> 'parameter_names' as names from crawls semi join _latest using (crawl_id))
    where is_old and contains(url, '?') and _without_parameters(url, names) <> url
),

differing as (
    from sides
    window same as (partition by url, rule, link)
    qualify min(is_old) over same = max(is_old) over same
)

select
    case
        when not page.is_answered or differing.url in (select url from hidden) then if(differing.is_old, 'not_revisited', 'not_visited')
        when not differing.is_old then 'new'
        when differing.url in (from renamed) or target_url in (from renamed) then 'not_revisited'
        -- A page that no link leads to any more is gone, unless the crawl left out pages that may link to it.
        when page.url is null and site_of(differing.url) in (select site from _partial_sites) then 'not_revisited'
        when page.url is null and site_of(differing.url) not in (select site_of(url) from answers where is_answered and not is_old) then 'not_revisited'
        when split_part(target_url, '#', 1) in (
            select url from answers group by url having bool_or(is_old and is_tried) and bool_or(not is_old and not is_answered)
        ) then 'not_revisited'
        else 'fixed'
    end as change,
    differing.url, rule, severity, detail, inlinks
from differing
left join answers as page on page.url = differing.url and page.is_old <> differing.is_old
