-- One row per finding that only one of two crawls has. It is fixed only if the later crawl could have found it again.
with recursive old_pages as materialized (
    from read_parquet({old_pages})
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

seen as materialized (
    select url, is_clear and url not in (select url from _failures where why is not null) as answered,
        is_clear and error is null as has_shown_links
    from urls
    left join (select url, error, _is_clear(status, headers, kind, error) as is_clear from pages) using (url)
),

unmet as materialized (
    from old_pages anti join seen using (url)
),

-- They were found on a page or a sitemap that the later crawl could not read.
hidden as (
    select url from unmet where parent_url in (select url from seen where has_shown_links is not true)
    union
    select unmet.url from unmet join hidden on hidden.url = parent_url
),

-- The later crawl drops one of their parameters.
renamed as materialized (
    select url from unmet, (select settings::json -> 'parameter_names' as names from crawls semi join _latest using (crawl_id))
    where contains(url, '?') and _without_parameters(url, names) <> url
),

differing as (
    from sides
    window same as (partition by url, rule, link)
    qualify min(is_old) over same = max(is_old) over same
)

select
    case
        when not is_old then 'new'
        when page.url is not null and page.answered is not true then 'not_revisited'
        when differing.url in (from hidden) or differing.url in (from renamed) or target_url in (from renamed) then 'not_revisited'
        -- A page that no link leads to any more is gone, unless the crawl left out pages that may link to it.
        when page.url is null and site_of(differing.url) in (select site from _partial_sites) then 'not_revisited'
        when page.url is null and site_of(differing.url) not in (select site_of(url) from seen where answered) then 'not_revisited'
        when target.url in (select url from old_pages) and target.answered is not true then 'not_revisited'
        else 'fixed'
    end as change,
    differing.url, rule, severity, detail, inlinks
from differing
left join seen as page on page.url = differing.url
left join seen as target on target.url = split_part(target_url, '#', 1)
