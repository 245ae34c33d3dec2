-- severity: warning
-- meaning: Another page names this one as its version in a language, and this one does not name it back. Search engines then ignore the pair.
-- fix: Add an hreflang link for the other page, in the head or in the sitemap.
-- per: link
-- needs: link_attributes, hreflang_targets, hreflang_pages, sitemap_hreflang
select page as url, 'no hreflang link back to ' || source_url as detail, source_url as target_url
from (select distinct source_url, page from alternates where kind = 'alternate' and hreflang is not null) as named
semi join indexable on indexable.url = named.source_url
semi join indexable as target on target.url = named.page
anti join (from alternates where kind = 'alternate' and hreflang is not null) as back
    on back.source_url = named.page and back.page = named.source_url
where page <> source_url
