-- severity: warning
-- meaning: An img element has no alt attribute. An empty one, alt="", is not missing.
-- fix: Describe the image in alt, or write alt="" if it is decoration.
-- per: link
-- needs: indexable_pages, images
select url, target_url || ' has no alt' || if(use > 1, ' (use ' || use || ' on this page)', '') as detail, target_url
from (
    select *, row_number() over (partition by url, target_url) as use
    from (
        select url, unnest(images_without_alt) as target_url from indexable
        union all
        -- Where images_without_alt is null, the links tell the URLs.
        select distinct source_url, target_url
        from special_links
        semi join (from indexable where images_without_alt is null) on url = source_url
        where kind = 'asset' and tag = 'img' and alt is null
    )
)
