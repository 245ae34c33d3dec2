-- One row per URL that either of two crawls requested, with what each found.
create temp macro _compared(old_id, new_id, by_site) as table
with pairs as (
    select site, max(crawl_id, 2)[2] as old_crawl, max(crawl_id) as new_crawl
    from full_crawls
    where by_site
    group by site

    union all

    select distinct site_of(url), old_id, new_id from all_pages where crawl_id in (old_id, new_id) and not by_site
),

findings as (
    select
        _upper_escapes(url) as url, site, old_crawl, crawl_id = old_crawl as is_old, crawl_id = new_crawl as is_new,
        {
            'via': via,
            'state': coalesce(reason, state),
            'fails': state = 'fetched' and coalesce(status >= 400, true) and _turned_away(status, headers) is null,
            'content_hash': content_hash,
            'main_hash': main_hash,
            'text_hash': text_hash,
            -- What the facts are read from. Another version of linklake may read the same answer in another way.
            'answer': [
                content_hash, size::varchar, headers['location'], headers['content-type'], headers['link'], headers['x-robots-tag']
            ],
            'is_page': coalesce(status = 200 and kind = 'html', false),
            'outcome': if(state = 'fetched', coalesce('status ' || status, error), coalesce(reason, state)),
            'facts': [
                coalesce('redirect: ' || _upper_escapes(redirect_url), 'no redirect'),
                coalesce('title: ' || title, 'no title'),
                coalesce('description: ' || description, 'no description'),
                coalesce('h1: ' || h1, 'no h1'),
                coalesce('canonical: ' || _upper_escapes(canonical_url), 'no canonical'),
                if(noindex, 'noindex', 'index'),
                if(status = 200 and coalesce(kind, 'css') = 'css', concat_ws(' ', content_type, size || ' bytes'), '')
            ]
        } as found,
        (state = 'fetched', redirect_url is null, url) as preference  -- among the spellings of one URL
    from all_urls
    join pairs on site = site_of(url) and crawl_id in (old_crawl, new_crawl) and old_crawl is not null
    left join (select * exclude (depth, parent_url, host) from all_pages) using (crawl_id, url)
)

from (
    select
        url, site, old_crawl,
        arg_max(found, preference) filter (is_old) as old, arg_max(found, preference) filter (is_new) as new
    from findings
    group by url, site, old_crawl
)
where old.state = 'fetched' or new.state = 'fetched'
