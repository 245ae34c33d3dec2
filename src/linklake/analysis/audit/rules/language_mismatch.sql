-- severity: warning
-- meaning: A page's text is in another language than its lang attribute, or an hreflang link to it, says.
-- fix: Translate the page, or declare the language that it is in.
-- needs: indexable_pages
select url, min(claim || ' says ' || code || ', but the text is in ' || lang) as detail
from (
    select url, 'lang' as claim, declared_lang as code from indexable
    union
    select page, 'hreflang', hreflang from alternates
)
join indexable using (url)
-- The language of a short text is often misjudged.
where word_count >= 50 and _language_group(code) <> _language_group(lang)
group by url
