-- severity: warning
-- meaning: A link names a place on a page, after #, that the page does not have.
-- fix: Correct the fragment, or give the target's element that id.
-- about: links
-- per: link
-- needs: link_targets, anchors
select
    source_url as url,
    target_url || '#' || fragment || ': no such anchor' as detail,
    target_url || '#' || fragment as target_url,
    min(text) as text
from broken_fragments
anti join false_assets on false_assets.url = source_url
group by source_url, broken_fragments.target_url, fragment
