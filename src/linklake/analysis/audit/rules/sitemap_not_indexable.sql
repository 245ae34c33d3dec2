-- severity: warning
-- meaning: A sitemap lists a URL that fails, redirects, says noindex, names another as canonical, or is disallowed by robots.txt.
-- fix: Take the URL out of the sitemap, or make it indexable.
-- about: links
-- per: link
-- needs: sitemaps, sitemap_files, sitemap_targets
select distinct source_url as url, target_url || ': ' || reason as detail, target_url
from special_links
join (
    select url, not_indexable as reason from fetched where not_indexable is not null and not turned_away
    union all
    select url, 'disallowed by robots.txt' from urls where reason = 'robots'
) as unfit on unfit.url = target_url
where kind = 'sitemap'
