-- severity: warning
-- meaning: An hreflang link leads to a URL that fails, redirects, says noindex or names another as canonical.
-- fix: Name the canonical URL of a working page in that language.
-- per: link
-- needs: link_attributes, hreflang_targets, hreflang_pages, sitemap_hreflang
select source_url as url, target_url || ', the version for ' || min(hreflang) || ': ' || min(reason) as detail, target_url
from (
    select source_url, target_url, hreflang, case
        when failure is not null then failure
        -- x-default may choose a language by a redirect.
        when redirect_url is null or final_url is not null and lower(hreflang) <> 'x-default' then not_indexable
    end as reason
    from (from hreflangs semi join indexable on url = page)
    left join troubled on troubled.url = target_url
    left join (from fetched where status < 400 and not turned_away) as target on target.url = target_url
)
where reason is not null
group by source_url, target_url
