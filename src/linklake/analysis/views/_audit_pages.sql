-- One row per URL that was requested, with what the audit's rules read, and why a search engine would not index it.
select
    url, host, depth, parent_url, hops, status, redirect_url, elapsed_ms, title, description, h1, headings, canonical_url,
    declared_lang, lang, word_count, content_hash, text_hash, main_hash, missing_page,
    coalesce(kind = 'html' and status = 200, false) as is_page,
    coalesce(kind = 'css', false) as is_style_sheet,
    error is null as is_whole,
    _is_clear(status, headers, kind, error) as is_clear,
    reused is null as is_old,  -- `linklake extract` leaves this column as it is
    _turned_away(status, headers) is not null as turned_away,
    case
        when status is null then coalesce(error, 'no answer')
        when redirect_url is not null then 'redirects to ' || redirect_url
        when status >= 300 then 'status ' || status
        when noindex then 'noindex'
        when _upper_escapes(canonical_url) <> _upper_escapes(url) and canonical_leads_to is distinct from url
            then 'its canonical URL is ' || canonical_url
        when refresh_url is not null then 'refreshes to ' || refresh_url
    end as not_indexable
from pages
left join (select url as canonical_url, redirect_url as canonical_leads_to from pages where redirect_url is not null) using (canonical_url)
left join (
    select source_url as url, min(target_url) as refresh_url from links where kind = 'refresh' and source_url <> target_url group by all
) using (url)
