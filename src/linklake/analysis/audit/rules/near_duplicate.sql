-- severity: warning
-- meaning: Pages share 80% or more of their text, menus aside, without being the same.
-- fix: Merge the pages, make them differ, or name one as canonical.
-- needs: indexable_pages
select url, 'nearly the same text as ' || _and_others(other, copies) as detail, other as target_url
from (
    select
        url,
        _other_page(kin, min((kin, url)) over alike, max((kin, url)) over alike) as other,
        count(*) over alike as copies
    -- Equal texts are the rule `duplicate`'s, so they count as one here, as a page's language versions do.
    from (
        select url, group_id, min(first_copy) over (partition by group_id, family) as kin
        from (
            select url, group_id, family, min(family) over (partition by text_key) as first_copy
            from indexable
            join near_duplicates using (url)
        )
    )
    window alike as (partition by group_id)
)
where other is not null
