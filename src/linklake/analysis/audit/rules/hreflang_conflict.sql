-- severity: warning
-- meaning: A page's hreflang links give several URLs for one language.
-- fix: Keep one URL for each hreflang value, in the page and in the sitemap.
-- needs: link_attributes, sitemap_hreflang
select url, min(detail) as detail, arg_min(target_url, detail) as target_url
from (
    select
        page as url,
        'hreflang "' || lower(hreflang) || '" is both ' || min(target_url) || ' and ' || max(target_url) as detail,
        max(target_url) as target_url
    from hreflangs
    semi join indexable on url = page
    group by page, lower(hreflang)
    having min(target_url) <> max(target_url)
)
group by url
