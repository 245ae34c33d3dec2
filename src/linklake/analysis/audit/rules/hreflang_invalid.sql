-- severity: warning
-- meaning: An hreflang value is no language code, such as en-UK, en_GB or jp, so search engines ignore the link.
-- fix: Write an ISO 639-1 language, perhaps with an ISO 3166-1 region: en, en-GB, ja. Or x-default.
-- per: link
-- needs: link_attributes, sitemap_hreflang
select distinct source_url as url, 'hreflang "' || hreflang || '" for ' || target_url || ' ' || fault as detail, target_url
from hreflangs
join (select hreflang, _hreflang_fault(hreflang) as fault from (select distinct hreflang from hreflangs)) using (hreflang)
where fault is not null
