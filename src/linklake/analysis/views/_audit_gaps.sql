-- One row per thing that a rule may need of a crawl. why_not says why it is lacking, and left_out where it is lacking in part.
-- Every rule needs `crawl`.
with pages as materialized (from temp.pages),
urls as materialized (from temp.urls),
crawls as materialized (from temp.crawls),
_partial_sites as ({_partial_sites}),
fetched as materialized ({_audit_pages}),

-- Under monitor there are several. A feed crawl adds to a full one, whose settings count.
audited as materialized (
    select crawl_id, state, settings::json as settings
    from crawls
    where kind in ('crawl', 'full') and state <> 'failed' and (
        crawl_id in (select crawl_id from urls union select crawl_id from pages) or crawl_id = (from _latest)
        or kind = 'full' and finished_at is null and (select kind <> 'crawl' from crawls semi join _latest using (crawl_id))
    )
),

crawl as (
    select
        arg_max('Crawl ' || crawl_id || if(state = 'abandoned', ' was abandoned', ' has not finished'), crawl_id)
            filter (state <> 'finished') as unfinished,
        bool_and(coalesce((settings ->> 'assets') = 'true', false)) as assets,
        bool_and(coalesce((settings ->> 'assets') = 'true' or (settings ->> 'check_external') = 'true', false)) as named_targets,
        bool_and(coalesce((settings ->> 'sitemaps') = 'true', false)) as sitemaps,
        bool_and(coalesce((settings ->> 'soft_404') = 'true', false)) as soft_404,
        max(try_cast(settings ->> 'max_depth' as integer)) as max_depth,
        (select count(*) from urls where state = 'pending') as pending,
        (select count(*) from urls where reason = 'max_depth') as too_deep
    from audited
),

page_counts as (
    select
        count(*) filter (is_page) as pages,
        count(*) filter (is_page and depth = 0) as start_pages,
        count(*) filter (is_page and is_whole and not_indexable is null) as indexable,
        count(*) filter (is_page and is_whole and headings is null) as without_headings,
        count(distinct site_of(url)) filter (is_page) as sites,
        count(distinct site_of(url)) filter (
            missing_page['status'] in ('200', '404', '410') or missing_page['redirect_url'] in (select url from fetched where is_page)
        ) as answered
    from fetched
),

targets as materialized (
    select target_url, kind, bool_or(hreflang is not null) as has_hreflang, bool_or(tag is null and region is not null) as is_old
    from links
    group by all
),

target_counts as (
    select
        count(*) filter (kind = 'a' and url is null) as unknown_links,
        count(*) filter (kind = 'asset' and url is null) as unknown_assets,
        count(*) filter (kind = 'canonical' and url is null) as unknown_canonicals,
        count(*) filter (kind = 'canonical' and url is not null) as known_canonicals,
        count(*) filter (kind = 'alternate' and has_hreflang and is_page is null) as unknown_versions,
        count(*) filter (kind = 'sitemap') as listed,
        count(*) filter (kind = 'sitemap' and url is null) as unknown_listed,
        coalesce(bool_or(is_old), false) as has_old_links
    from targets
    left join (
        select url, is_page from fetched where not turned_away
        union all
        select url, null from urls where reason = 'robots_unreachable'
    ) on url = target_url
),

site_counts as (
    select
        count(*) filter (not is_listed) as without_sitemap,
        count(*) filter (is_listed and is_partial) as partial,
        count(*) filter (is_listed and not is_partial) as whole,
        sum(unclear) filter (is_listed and not is_partial) as unclear
    from (
        select
            unclear,
            site in (select site_of(target_url) from targets where kind = 'sitemap') as is_listed,
            site in (from _partial_sites) as is_partial
        from (
            select site_of(url) as site, count(*) filter (not is_clear and via not in ('asset', 'sitemap_file')) as unclear
            from fetched
            left join (select url, via from urls) using (url)
            group by site
            having bool_or(is_page)
        )
    )
)

select generate_subscripts(gaps, 1) as number, unnest(gaps).need as need, unnest(gaps).why_not as why_not, unnest(gaps).left_out as left_out
from (
    select [
        _gap('crawl', case
            when unfinished is not null then unfinished || if(pending > 0, ', with ' || _counted(pending, 'URL') || ' pending.', '.')
            when pages = 0 then 'The crawl has no HTML page with status 200.'
        end),
        _gap(
            'indexable_pages',
            if(indexable = 0, 'No page is indexable: each says noindex, names another as canonical, or was not read in full.', null)
        ),
        _gap('headings', if(without_headings > 0, 'This crawl has no pages.headings. Run `linklake extract` to fill it.', null)),
        _gap('link_attributes', if(has_old_links, 'This crawl has no links.alt and links.hreflang. Run `linklake extract` to fill them.', null)),
        _gap('link_targets', null, 'Not checked: ' || _counted(unknown_links, 'link target') || '. See --check-external and the limits.'),
        _gap(
            'assets',
            if(assets, null, 'Assets were not requested. Crawl with --assets.'),
            'Not checked: ' || _counted(unknown_assets, 'asset') || '. See --check-external and the limits.'
        ),
        _gap(
            'canonical_targets',
            if(named_targets and known_canonicals > 0, null, 'Not requested: ' || _counted(unknown_canonicals, 'canonical URL') || '. Crawl with --check-external.'),
            'Not checked: ' || _counted(unknown_canonicals, 'canonical URL') || '.'
        ),
        _gap(
            'hreflang_targets',
            if(named_targets, null, 'Not requested: ' || _counted(unknown_versions, 'language version') || '. Crawl with --assets, and give their sites as seeds.'),
            'Not checked: ' || _counted(unknown_versions, 'language version') || '.'
        ),
        _gap(
            'sitemaps',
            if(listed > 0, null, if(sitemaps, 'No sitemap was found.', 'No sitemap was read. Crawl with --sitemaps.')),
            'No sitemap was found for ' || _counted(without_sitemap, 'site') || '.'
        ),
        _gap(
            'whole_sites',
            if(whole > 0, null, 'The crawl left out pages that may hold the links. Crawl from the home page, with --max-depth none and no other limit.'),
            'Not checked: ' || _counted(partial, 'site') || ' of which the crawl left pages out.'
        ),
        _gap('clear_answers', null, 'The links may be on ' || _counted(unclear, 'page') || ' that gave no clear answer.'),
        _gap('depth', case
            when start_pages = 0 then 'No seed is a page from which to count clicks.'
            when too_deep > 0 and max_depth <= 4 then 'The crawl stopped at --max-depth ' || max_depth || '. Raise it above 4.'
        end),
        _gap(
            'missing_pages',
            case
                when not soft_404 and answered = 0 then 'No site was asked for a made-up URL. Crawl with --soft-404.'
                when answered = 0 then 'No site gave a clear answer for a made-up URL, or robots.txt forbade asking.'
            end,
            'Not checked: ' || _counted(sites - answered, 'site') || ' without a clear answer for a made-up URL.'
        )
    ] as gaps
    from crawl, page_counts, target_counts, site_counts
)
