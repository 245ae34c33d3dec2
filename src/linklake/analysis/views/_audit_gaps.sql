-- One row per thing that a rule may need of a crawl. why_not says why it is lacking, and left_out where it is lacking in part.
-- Every rule needs `crawl`, but the one that needs only `seeds`.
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
        (select count(*) from urls where reason = 'max_depth') as too_deep,
        (select count(*) from urls where via = 'seed' and reason in ('max_pages', 'max_pages_per_host', 'blocked')) as unknown_seeds,
        (
            select count(*) from urls left join fetched using (url)
            where via = 'sitemap_file' and not coalesce(is_clear and (status < 400 or status in (404, 410)), false)
        ) as unread_sitemaps,
        (select if(arg_max((kind, state), crawl_id) = ('crawl', 'failed'), max(crawl_id), null) from crawls) as failed
    from audited
),

page_counts as (
    select
        count(*) filter (is_page) as pages,
        count(*) filter (is_page and depth = 0) as start_pages,
        count(*) filter (is_page and not_judged is null) as indexable,
        count(*) filter (is_page and is_whole and images_without_alt is null) as without_images,
        count(*) filter (is_page and is_whole and headings is null) as without_headings,
        count(*) filter (is_page and not_judged = 'needs_javascript') as empty,
        count(*) filter (is_page and needs_scripts) as scripted,
        count(*) filter (is_page and depth > 0) as followed,
        count(*) filter (is_page and script_errors is not null) as rendered,
        count(*) filter (is_page and script_errors is null and scripts is distinct from 'none') as unrendered,
        count(*) filter (is_page and is_whole and url in (select url from pages where json_ld_errors is null)) as without_markup,
        count(distinct site_of(url)) filter (is_page) as sites,
        count(distinct site_of(url)) filter (
            missing_page['status'] in ('200', '404', '410') or missing_page['redirect_url'] in (select url from fetched where is_page)
        ) as answered
    from fetched
),

targets as materialized (
    select target_url, kind, bool_or(hreflang is not null) as has_hreflang, bool_or(tag is null and region is not null) as lacks_tag,
        bool_or(fragment is not null) as has_fragment, bool_or(tag is null and kind = 'sitemap') as entry_lacks_tag,
        bool_or(nofollow and rel is null) as is_barred_by_page
    from links
    group by all
),

target_counts as (
    select
        count(*) filter (kind = 'a' and url is null) as unknown_links,
        count(*) filter (kind = 'a' and has_fragment and target_url in (select target_url from _fragment_pages where not is_known)) as unknown_anchors,
        count(*) filter (kind = 'a' and is_barred_by_page and target_url in (select url from urls where reason = 'nofollow')) as barred_links,
        count(*) filter (kind = 'asset' and url is null) as unknown_assets,
        count(*) filter (kind = 'canonical' and url is null) as unknown_canonicals,
        count(*) filter (kind = 'canonical' and is_unread) as unread_canonicals,
        count(*) filter (kind = 'alternate' and has_hreflang and is_unread) as unread_versions,
        count(*) filter (kind = 'canonical' and url is not null) as known_canonicals,
        count(*) filter (kind = 'alternate' and has_hreflang and is_page is null) as unknown_versions,
        count(*) filter (kind = 'sitemap') as listed,
        count(*) filter (kind = 'sitemap' and url is null) as unknown_listed,
        coalesce(bool_or(lacks_tag), false) as has_links_without_tag,
        coalesce(bool_or(entry_lacks_tag), false) as has_entries_without_tag
    from targets
    left join (
        select url, is_page, is_unread from fetched where not turned_away
        union all
        select url, null, null from urls where reason = 'robots_unreachable'
    ) on url = target_url
),

site_counts as (
    select
        count(*) filter (not is_listed) as without_sitemap,
        count(*) filter (is_listed and is_partial) as partial,
        count(*) filter (is_listed and not is_partial) as whole,
        sum(unread) as unread,
        sum(closed) as closed
    from (
        select
            unread, closed,
            site in (select site_of(target_url) from targets where kind = 'sitemap') as is_listed,
            site in (from _partial_sites) as is_partial
        from (select distinct site_of(url) as site from fetched where is_page)
        left join (
            select site, count(*) filter (why <> 'closed') as unread, count(*) filter (why = 'closed') as closed
            from ({_hidden_pages})
            group by site
        ) using (site)
    )
)

select generate_subscripts(gaps, 1) as number, unnest(gaps).need as need, unnest(gaps).why_not as why_not, unnest(gaps).left_out as left_out
from (
    select [
        _gap('crawl', case
            when failed is not null then 'Crawl ' || failed || ' failed: no page could be fetched.'
                || coalesce(' The pages are those of crawl ' || (from _latest) || '.', '')
            when unfinished is not null then why_unfinished
            when pages = 0 then 'The crawl has no HTML page with status 200.'
        end),
        _gap(
            'seeds',
            if((select count(*) from crawls) = 0, 'The lake has no crawl.', if(failed is null, why_unfinished, null)),
            'Not requested: ' || _counted(unknown_seeds, 'seed') || '. See the limits and --block-list.'
        ),
        _gap(
            'indexable_pages',
            case
                when indexable = 0 and empty > 0 then 'The pages are empty without JavaScript. Crawl with --auto-render.'
                when indexable = 0 then 'No page is indexable. To judge those that say noindex or name another as canonical, add --judge-all.'
            end,
            'Not judged: ' || _counted(pages - indexable, 'page') || format(' of {:,}.', pages)
        ),
        _gap('images', if(without_images > 0, 'This crawl has no pages.images_without_alt. Run `linklake extract` to fill it.', null)),
        _gap('headings', if(without_headings > 0, 'This crawl has no pages.headings. Run `linklake extract` to fill it.', null)),
        _gap('markup', if(without_markup > 0, 'This crawl has no pages.links_without_text and pages.json_ld_errors. Run `linklake extract` to fill them.', null)),
        _gap('sitemap_hreflang', null, if(has_entries_without_tag, 'This crawl did not read hreflang in sitemaps.', null)),
        _gap('link_attributes', if(has_links_without_tag, 'This crawl has no links.alt and links.hreflang. Run `linklake extract` to fill them.', null)),
        _gap(
            'link_targets',
            case
                when pages > 0 and scripted = pages then 'The pages are empty without JavaScript. Crawl with --auto-render.'
                when followed = 0 and barred_links > 0 then 'The start pages say nofollow, so no link was followed. Crawl with --follow-nofollow.'
            end,
            'Not checked: ' || _counted(unknown_links, 'link target') || '. See --check-external and the limits.'
        ),
        _gap('anchors', null, 'Not checked: the anchors of ' || _counted(unknown_anchors, 'page') || ' outside the scope, behind a sign-in, run by scripts or not read in full.'),
        _gap(
            'rendered_pages',
            if(rendered = 0, 'Not run: the scripts of ' || _counted(unrendered, 'page') || '. Crawl with --render.', null),
            'Not run: the scripts of ' || _counted(unrendered, 'page') || '. See --render.'
        ),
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
        _gap('canonical_pages', null, 'Not read: ' || _counted(unread_canonicals, 'canonical URL') || ' outside the scope.'),
        _gap('hreflang_pages', null, 'Not read: ' || _counted(unread_versions, 'language version') || ' outside the scope.'),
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
        _gap('sitemap_files', null, 'Not read: ' || _counted(unread_sitemaps, 'sitemap') || '.'),
        _gap(
            'sitemap_targets',
            if(unknown_listed = listed, 'No answer for any of the ' || _counted(listed, 'URL') || ' in sitemaps. See the limits.', null),
            'Not checked: ' || _counted(unknown_listed, 'URL') || ' in sitemaps. See the limits.'
        ),
        _gap('depth', case
            when start_pages = 0 then 'No seed is a page from which to count clicks.'
            when too_deep > 0 and max_depth <= 4 then 'The crawl stopped at --max-depth ' || max_depth || '. Raise it above 4.'
        end),
        _gap(
            'all_paths',
            'A limit, a refusal' || if(empty > 0, ', JavaScript', '') || ' or an error hid the links of ' || _counted(unread, 'page')
                || '. Crawl again once they answer, with no page limit' || if(empty > 0, ' and --auto-render.', '.'),
            'Not followed: the links of ' || _counted(closed, 'page') || ' that robots.txt, nofollow or the settings keep out.'
        ),
        _gap(
            'missing_pages',
            case
                when not soft_404 and answered = 0 then 'No site was asked for a made-up URL. Crawl with --soft-404.'
                when answered = 0 then 'No site gave a clear answer for a made-up URL, or robots.txt forbade asking.'
            end,
            'Not checked: ' || _counted(sites - answered, 'site') || ' without a clear answer for a made-up URL.'
        )
    ] as gaps
    from (select *, unfinished || if(pending > 0, ', with ' || _counted(pending, 'URL') || ' pending.', '.') as why_unfinished from crawl),
        page_counts, target_counts, site_counts
)
