-- severity: warning
-- meaning: A page that does not exist is answered with status 200.
-- fix: Answer with status 404 or 410, and correct the links to the page.
-- about: links
-- needs: missing_pages
with answers as (
    select
        site_of(url) as site, missing_page as missing,
        -- Some sites answer every URL with their start page. Its copies are the rule `duplicate`'s.
        missing['text_hash'] is distinct from text_hash as has_own_text,
        missing['h1'] is not null and (missing['title'], missing['h1']) is distinct from (title, h1) as has_own_heading
    from fetched
    where missing_page is not null
),

found as (
    select url, 'status 200, but it says "' || if(_says_not_found(title), title, h1) || '"' as detail
    from fetched
    where is_page and (_says_not_found(title) or _says_not_found(h1)) and not_indexable is null

    union all

    select url, 'status 200, with the text that the site gives for a missing page'
    from fetched
    join answers on site = site_of(url)
    where is_page and not needs_scripts and has_own_text and (
        text_hash = missing['text_hash']
        -- The text may quote the URL that was asked for.
        or has_own_heading and title is not distinct from missing['title'] and h1 = missing['h1']
            and abs(word_count - missing['word_count']::integer) <= 3
    )
)

select url, min(detail) as detail from found group by url

union all

-- No link leads to such a page yet, but a broken one would go unnoticed.
select distinct missing['url'], 'a made-up URL ' || coalesce('redirects to ' || missing['redirect_url'], 'has status 200')
from answers
where (missing['status'] = '200' or missing['redirect_url'] in (select url from fetched where is_page))
    and site not in (select site_of(url) from found)
