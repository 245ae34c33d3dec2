-- severity: warning
-- meaning: Pages of one host have the same description.
-- fix: Give each page its own description, or name one of them as canonical.
-- needs: indexable_pages
select url, '"' || description || '" is also the description of ' || _and_others(other, copies) as detail, other as target_url
from (
    select
        url, description,
        _other_page(family, min((family, url)) over alike, max((family, url)) over alike) as other,
        count(*) over alike as copies
    from indexable
    where description is not null
    window alike as (partition by host, description)
)
where other is not null
