-- severity: warning
-- meaning: A page's text is in another language than its lang attribute, or an hreflang link to it, says.
-- fix: Translate the page, or declare the language that it is in.
-- needs: indexable_pages, sitemap_hreflang
with suspects as materialized (
    select url, claim, code, lang, content_hash, is_lang_in_doubt
    from (
        select url, 'lang' as claim, declared_lang as code from indexable
        union
        select page, 'hreflang', hreflang from alternates
    )
    join indexable using (url)
    -- The language of a short text is often misjudged.
    where word_count >= 50 and _language_group(code) <> _language_group(lang)
),

read_again as (
    select unnest(_languages_of(hashes), recursive := true) from (select list(distinct content_hash) as hashes from suspects where is_lang_in_doubt)
)

select url, max(claim || ' says ' || code || ', but the text is in ' || found) as detail
from (select url, claim, code, if(is_lang_in_doubt, read_again.lang, suspects.lang) as found from suspects left join read_again using (content_hash))
where _language_group(code) <> _language_group(found)
group by url
