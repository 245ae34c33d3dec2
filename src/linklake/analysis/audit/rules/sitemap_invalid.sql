-- severity: warning
-- meaning: A sitemap is no valid XML or has entries without a URL, or one that robots.txt names is not there.
-- fix: Correct it. An & in a URL is written as &amp;.
-- about: links
-- needs: sitemaps
select url, replace(error, 'broken sitemap: ', '') as detail
from pages
where kind = 'sitemap' and error ^@ 'broken sitemap: '

union all

-- /sitemap.xml is asked for although nothing names it. One that an index names is that index's broken link.
select url, coalesce(failure, error)
from urls
left join troubled using (url)
left join (select url, error from pages where error ^@ 'no listing') using (url)
where via = 'sitemap_file' and url <> site_of(url) || '/sitemap.xml' and coalesce(failure, error) is not null
    and url not in (select target_url from troubled_links where failure is not null)
