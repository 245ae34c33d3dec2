-- One row per URL that either of two crawls requested, with what each found.
create temp macro _compared(old_id, new_id, by_site, url_map) as table
with pairs as (
    select site, max(crawl_id, 2)[2] as old_crawl, max(crawl_id) as new_crawl
    from full_crawls
    where by_site
    group by site

    union all

    select distinct site_of(url), old_id, new_id from all_pages where crawl_id in (old_id, new_id) and not by_site
),

-- A crawl may hold a URL under both prefixes of url_map. The one that counts is on the side that the crawl started on.
started_mapped as (
    select crawl_id from all_pages
    where cardinality(url_map) > 0 and depth = 0 and redirect_url is null and _mapped(url, url_map) <> url
),

findings as (
    select
        _mapped(_upper_escapes(url), url_map) as key, old_crawl, crawl_id = old_crawl as is_old, crawl_id = new_crawl as is_new,
        {
            'via': via,
            'state': coalesce(reason, state),
            'fails': state = 'fetched' and coalesce(status >= 400, true) and not turned_away,
            'turned_away': turned_away,
            'content_hash': content_hash,
            'main_hash': main_hash,
            'text_hash': text_hash,
            'fields': fields,
            -- What the facts are read from. Another version of linklake may read the same answer in another way.
            'answer': [
                content_hash, size::varchar, headers['location'], headers['content-type'], headers['link'], headers['x-robots-tag']
            ],
            'is_page': coalesce(status = 200 and kind = 'html', false),
            'outcome': if(state = 'fetched', coalesce('status ' || status, error), coalesce(reason, state)),
            'facts': [
                coalesce('redirect: ' || _mapped_text(_upper_escapes(redirect_url), url_map), 'no redirect'),
                coalesce('title: ' || _mapped_text(title, url_map), 'no title'),
                coalesce('description: ' || _mapped_text(description, url_map), 'no description'),
                coalesce('h1: ' || _mapped_text(h1, url_map), 'no h1'),
                coalesce('canonical: ' || _mapped(_upper_escapes(canonical_url), url_map), 'no canonical'),
                if(noindex, 'noindex', 'index'),
                if(status = 200 and coalesce(kind, 'css') = 'css', concat_ws(' ', content_type, size || ' bytes'), '')
            ]
        } as found,
        (
            state = 'fetched',
            _mapped(_upper_escapes(redirect_url), url_map) is distinct from key,
            (_mapped(url, url_map) <> url) = (crawl_id in (from started_mapped)),
            redirect_url is null,
            url
        ) as preference  -- among the spellings of one URL
    from all_urls
    join pairs on site = site_of(url) and crawl_id in (old_crawl, new_crawl) and old_crawl is not null
    left join (
        select * exclude (depth, parent_url, host), _turned_away(status, headers) is not null as turned_away from all_pages
    ) using (crawl_id, url)
)

from (
    select
        key as url, site_of(key) as site, old_crawl,
        arg_max(found, preference) filter (is_old) as old, arg_max(found, preference) filter (is_new) as new
    from findings
    group by key, old_crawl
)
where old.state = 'fetched' or new.state = 'fetched'
