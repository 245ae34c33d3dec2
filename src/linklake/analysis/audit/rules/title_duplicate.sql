-- severity: warning
-- meaning: Pages of one host have the same title.
-- fix: Give each page its own title, or name one of them as canonical.
-- needs: indexable_pages
select url, '"' || title || '" is also the title of ' || _and_others(other, copies) as detail, other as target_url
from (
    select
        url, title,
        _other_page(family, min((family, url)) over alike, max((family, url)) over alike) as other,
        count(*) over alike as copies
    from indexable
    where title is not null
    window alike as (partition by host, title)
)
where other is not null
