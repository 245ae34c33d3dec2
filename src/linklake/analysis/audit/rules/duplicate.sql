-- severity: warning
-- meaning: Pages have the same text, menus aside.
-- fix: Keep one. Redirect the others to it, or name it as their canonical URL.
-- needs: indexable_pages
select url, 'the same text as ' || _and_others(other, copies) as detail, other as target_url
from (
    select
        url,
        _other_page(family, min((family, url)) over alike, max((family, url)) over alike) as other,
        count(*) over alike as copies
    from indexable
    window alike as (partition by text_key)
)
where other is not null
