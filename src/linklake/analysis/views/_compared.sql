-- One row per URL that either of two crawls requested, with what each found.
create temp macro _compared(old_id, new_id, by_site, url_map) as table
with unseen as materialized (
    from _unseen_origins([old_id, new_id])
),

sides as (
    select crawl_id, url, via, state, reason, old_crawl, crawl_id = old_crawl as is_old, crawl_id = new_crawl as is_new, false as is_carried
    from all_urls
    join _pairs(old_id, new_id, by_site) on site = site_of(url) and crawl_id in (old_crawl, new_crawl) and old_crawl is not null
    where via is distinct from 'duplicate' and host not in (from _www_left_out(if(by_site, null, old_id)))

    union all

    select crawl_id, url, null, 'fetched', null, old_crawl, true, false, true from _carried(old_id, new_id, by_site)
),

-- The new crawl may drop a parameter that the old one kept. The page is then still there, under a shorter URL.
shortened as materialized (
    select url, shorter
    from (
        select distinct url, _without_parameters(url, settings::json -> 'parameter_names') as shorter
        from (select url, site_of(url) as site from sides where contains(url, '?') group by url having not bool_or(is_new))
        join _pairs(old_id, new_id, by_site) using (site)
        join crawls on crawl_id = new_crawl
    )
    semi join (select url as shorter from sides where is_new) using (shorter)
),

-- On a site that could not be seen, a failure tells nothing of its URL.
answers as (
    select * replace (if(is_unseen and state = 'fetched' and (not is_clear or depth = 0 and status >= 400), 'unclear', state) as state)
    from (select *, (crawl_id, site_of(url)) in (select (crawl_id, origin) from unseen) as is_unseen from sides)
    left join (
        select
            crawl_id, url, depth, parent_url, status, error, kind, redirect_url,
            _answer_hash(status, content_hash, size, headers) as answer_hash, status = 200 and kind is null as is_unread,
            _turned_away(status, headers) is not null as turned_away, _is_clear(status, headers, kind, error) as is_clear
        from all_pages
    ) using (crawl_id, url)
),

-- A crawl may hold a URL under both prefixes of url_map. The one that counts is on the side that the crawl started on.
started_mapped as (
    select crawl_id from all_pages
    where len(map_keys(url_map)) > 0 and depth = 0 and redirect_url is null and _mapped(url, url_map) <> url
),

findings as (
    select
        _mapped(coalesce(shorter, url), url_map) as key, shorter, old_crawl, is_old, is_new,
        {
            'crawl_id': crawl_id,
            'url': url,
            'is_carried': is_carried,
            'is_unseen': is_unseen,
            'hides_links': state <> 'fetched' or not is_clear or error is not null or (depth = 0 and status >= 400),
            'via': via,
            'parent_hash': hash(_mapped(parent_url, url_map)),
            'redirect_url': _mapped(redirect_url, url_map),
            'state': coalesce(reason, state),
            'fails': state = 'fetched' and coalesce(status >= 400, true) and not turned_away,
            'turned_away': turned_away,
            'answer_hash': answer_hash,
            'is_unread': is_unread,
            'is_page': coalesce(status = 200 and kind = 'html', false),
            'outcome': if(state = 'fetched', coalesce('status ' || status, error), coalesce(reason, state))
        } as found,
        (
            state = 'fetched',
            shorter is null,
            is_carried,
            _mapped(redirect_url, url_map) is distinct from key,
            (_mapped(url, url_map) <> url) = (crawl_id in (from started_mapped)),
            redirect_url is null,
            url
        ) as preference  -- among the URLs that url_map makes one
    from answers
    left join shortened using (url)
)

from (
    select
        key as url, site_of(key) as site, old_crawl,
        arg_max(found, preference) filter (is_old) as old, arg_max(found, preference) filter (is_new) as new,
        list(found.url) filter (is_old and shorter is not null) as old_spellings
    from findings
    group by key, old_crawl
)
where old.state = 'fetched' or new.state = 'fetched'
