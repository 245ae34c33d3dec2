-- One row per site that is a seed's, or whose pages were read. One that was only asked whether a link works is neither.
select _site_name(url) as site from urls where via = 'seed' and url not in (from _passed_over)
union
select _site_name(url) from audit_pages
union
select _site_name(source_url) from links where kind = 'sitemap'
union
select _site_name(site) from site_results
order by 1
