-- severity: notice
-- meaning: A heading is more than one level below the heading before it, such as an h4 after an h2.
-- fix: Use the next level, and set its size with CSS.
-- needs: indexable_pages, headings
select url, 'h' || levels[skip] || ' after h' || levels[skip - 1] || coalesce(': "' || headings[skip].text || '"', '') as detail
from (
    select
        url, headings,
        list_transform(headings, lambda heading: heading.level) as levels,
        list_position(list_transform(list_zip(levels[2:], levels), lambda pair: pair[1] > pair[2] + 1), true) + 1 as skip
    from indexable
)
where skip is not null
