-- severity: warning
-- meaning: A sitemap that robots.txt names gives an error, no answer, or something else than a sitemap.
-- fix: Bring the sitemap back, or take its line out of robots.txt.
-- needs: sitemaps
-- /sitemap.xml is asked for although nothing names it. One that an index names is that index's broken link.
select url, coalesce(failure, error) as detail
from urls
left join troubled using (url)
left join (select url, error from pages where error ^@ 'no listing') using (url)
where via = 'sitemap_file' and url <> site_of(url) || '/sitemap.xml' and coalesce(failure, error) is not null
    and url not in (select target_url from troubled_links where failure is not null)
