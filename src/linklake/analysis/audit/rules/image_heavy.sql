-- severity: notice
-- meaning: An image that a page loads has over 500 kB, by its Content-Length.
-- fix: Scale it down, or save it as WebP or AVIF.
-- per: link
-- needs: assets
with heavy as materialized (
    select coalesce(chains.url, images.url) as target_url, size
    from (select url, size from pages where content_type ^@ 'image/' and status = 200 and size > 500000) as images
    left join (select url, final_url from _chains union all select final_url, final_url from _chains) as chains on final_url = images.url
)

select distinct source_url as url, target_url || format(': {:,} kB', size // 1000) as detail, target_url
from (from links where kind = 'asset' and coalesce(target_url in (select target_url from heavy), false))
join heavy using (target_url)
semi join (from fetched where is_page or is_style_sheet) on url = source_url
