-- One row per finding, on the page where it is fixed; the most severe first, and then by the pages that link there.
-- The rules are in ../audit/rules. They read these steps, so that the links are scanned only a few times.
-- As steps, the views in braces share one reading of `pages` and `urls`, which halves the time to plan the query.
with recursive pages as materialized (from temp.pages),
urls as materialized (from temp.urls),
_chains as materialized ({_chains}),
redirect_chains as not materialized ({redirect_chains}),
_failures as ({_failures}),
_partial_sites as ({_partial_sites}),
_fragment_pages as ({_fragment_pages}),
broken_fragments as ({broken_fragments}),
near_duplicates as ({near_duplicates}),
fetched as materialized ({_audit_pages}),

false_assets as materialized (
    select url from fetched where is_false_asset
),

own_hosts as materialized (
    select distinct host from fetched where is_page or parent_url is null
),

-- The URLs that fail or redirect.
troubled as materialized (
    select url, failure, if(unverified or status_with_cookies is not null, null, final_url) as final_url, hops as redirects
    from (
        select
            url,
            min(if(status >= 400, 'status ' || status, coalesce(error, 'no answer'))) filter (why is null) as failure,
            bool_or(why is not null and status is not null) as unverified
        from _failures
        group by url
    )
    full join _chains using (url)
),

troubled_links as materialized (
    select
        source_url, target_url, if(kind in ('asset', 'canonical'), kind, 'link') as role, internal,
        coalesce('redirects to ' || final_url || ': ', '') || failure as failure, final_url, arg_min(text, position) as text
    -- Without coalesce, DuckDB may turn the test into a join that holds all links in memory.
    from (from links where coalesce(target_url in (select url from troubled), false))
    join troubled on troubled.url = target_url
    where kind not in ('redirect', 'form', 'other', 'sitemap') and (kind = 'sitemap_file' or tag is distinct from 'sitemap')
        -- A style sheet on another host is read only if a page of the crawled sites loads it.
        and coalesce(source_host in (from own_hosts) or source_url in (select url from fetched where is_style_sheet), false)
        and coalesce(source_url not in (from false_assets), true)
    group by all
),

-- The redirects at which a visitor starts, rather than those on the way.
first_redirects as materialized (
    select url, redirect_url, failure, final_url, redirects
    from troubled
    join fetched using (url)
    where redirect_url is not null and host in (from own_hosts) and (
        parent_url is null or hops = 0 or url in (select target_url from troubled_links)
    )
),

special_links as materialized (
    select source_url, target_url, kind, tag, alt, hreflang, rel, internal, text
    from (from links where kind <> 'a' union all from links where kind = 'a' and rel is not null)
    where (
        kind in ('sitemap', 'alternate', 'canonical')
        or kind = 'a' and (contains(rel, 'alternate') or internal and contains(rel, 'nofollow'))
        or kind = 'asset' and tag = 'img' and alt is null
        or kind in ('asset', 'frame', 'form') and source_url ^@ 'https:' and target_url ^@ 'http:'
    ) and (kind = 'sitemap' or tag = 'sitemap' or source_host in (from own_hosts))
        and coalesce(source_url not in (from false_assets), true)
),

-- `page` is where the canonical URL's redirects end.
canonicals as materialized (
    select named.url, canonical_url as target_url, coalesce(final_url, canonical_url) as page
    from (from pages where canonical_url is not null and noindex is not true) as named
    semi join (from fetched where is_page) as own using (url)
    left join _chains as chains on chains.url = canonical_url
),

-- `page` is the one that has these versions. A sitemap gives them for each of its entries.
hreflangs as materialized (
    select source_url, if(tag = 'sitemap', text, source_url) as page, target_url, hreflang
    from special_links
    where kind = 'alternate' and hreflang is not null
),

-- Where tag is null, hreflang is not known, and any alternate may be a language version.
alternates as materialized (
    select distinct if(tag = 'sitemap', text, source_url) as source_url, coalesce(final_url, target_url) as page, kind, hreflang
    from special_links
    left join _chains as chains on chains.url = target_url
    where kind in ('a', 'alternate') and (hreflang is not null or tag is null)
),

versions as materialized (
    select source_url as url, page from alternates
    intersect
    select page, source_url from alternates
),

-- Pages that are each other's language versions, directly or through a third, have one family.
families as (
    select versions.url, min(least(versions.url, page, first_version)) as family
    from versions
    join (select url as page, min(page) as first_version from versions group by url) using (page)
    group by versions.url
),

indexable as materialized (
    select
        * exclude (family),
        -- Under --judge-all, the copies of one canonical URL are a family too.
        coalesce(family, original_url) as family,
        -- One text may be left with two main hashes, by the menus of two sections. Without any, the bodies are compared.
        coalesce(min(main_hash) over (partition by text_hash), content_hash) as text_key
    from fetched
    left join families using (url)
    where is_page and not_judged is null
),

-- Hashing first keeps text out of the joins.
steps as materialized (
    select source, coalesce(final, target) as target, counts
    from (
        select hash(source_url) as source, hash(target_url) as target, kind = 'a' and not nofollow as counts
        from links
        where kind in ('a', 'next', 'frame', 'refresh')
    )
    left join (select hash(url) as target, hash(final_url) as final from _chains) using (target)
),

clicks (page, clicks) using key (page) as (
    select distinct hash(coalesce(final_url, url)), 0 from fetched left join _chains using (url) where parent_url is null

    union

    select distinct target, clicks + 1
    from clicks
    join steps on source = page
    anti join recurring.clicks as known on known.page = target
),

-- The pages that links lead to, but whose own links the crawl could not see.
unseen as materialized (
    select site, min(clicks) as clicks from ({_hidden_pages}) join clicks on page = hash(url) where why = 'unseen' group by site
),

linked as (
    select target as page, count(distinct source) as inlinks from steps where counts and source <> target group by target
    union all
    select hash(target_url), count(distinct source_url) from troubled_links semi join _chains on url = target_url group by all
),

findings as (
    {findings}
)

select url, rule, severity, detail, coalesce(inlinks, 0)::integer as inlinks, target_url, text
from findings
left join linked on page = hash(url)
order by list_position(['error', 'warning', 'notice'], severity), inlinks desc, url, rule, target_url, detail
