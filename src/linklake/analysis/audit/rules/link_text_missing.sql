-- severity: notice
-- meaning: A link has no text, no image with alt and no label, so a screen reader has no name for it.
-- fix: Give the link a text, its image an alt, or the link an aria-label.
-- per: link
-- needs: indexable_pages, markup
select url, 'the link to ' || target_url || ' has no text' as detail, target_url
from (select url, unnest(links_without_text) as target_url from pages semi join indexable using (url))
