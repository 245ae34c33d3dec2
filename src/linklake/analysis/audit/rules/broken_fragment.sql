-- severity: warning
-- meaning: A link names a place on a page, after #, that the page does not have.
-- fix: Correct the fragment, or give the target's element that id.
-- per: link
select
    source_url as url,
    target_url || '#' || fragment || ': no such anchor' as detail,
    target_url || '#' || fragment as target_url,
    min(text) as text
from broken_fragments
group by source_url, broken_fragments.target_url, fragment
