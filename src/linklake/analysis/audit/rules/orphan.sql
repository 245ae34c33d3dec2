-- severity: warning
-- meaning: A page is in a sitemap, but no chain of links leads to it from a seed.
-- fix: Link to the page, or take it out of the sitemap.
-- needs: sitemaps, sitemap_files, whole_sites, all_paths, indexable_pages
select url, 'in a sitemap, but no links lead to it' as detail
from indexable
semi join (from special_links where kind = 'sitemap') on target_url = url
anti join clicks on page = hash(url)
-- Where pages were left out, one of those may hold the link.
where site_of(url) not in (select site from _partial_sites)
    and site_of(url) not in (select site from unseen)
