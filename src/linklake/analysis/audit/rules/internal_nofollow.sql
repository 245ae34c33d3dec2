-- severity: notice
-- meaning: A link within a host has rel=nofollow, and its target is not known to say noindex.
-- fix: Take nofollow off. To keep the target out of search results, give it noindex instead.
-- per: link
-- needs: indexable_pages
select source_url as url, target_url || ' is linked with nofollow' as detail, target_url, min(text) as text
from special_links
semi join indexable on url = source_url
-- A target that only such links lead to was not requested. With a query, it is mostly a filter or an action.
where kind = 'a' and internal and contains(rel, 'nofollow') and target_url <> source_url and (
    target_url in (select url from indexable)
    or target_url in (select url from urls where reason = 'nofollow') and not contains(target_url, '?')
)
group by source_url, target_url
