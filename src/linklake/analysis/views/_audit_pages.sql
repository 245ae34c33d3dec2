-- One row per URL that was requested, with what the audit's rules read, and why a search engine would not index it.
with recursive loaded as (
    select url from urls where via = 'asset'
    union
    select urls.url from urls join loaded on loaded.url = parent_url where via = 'redirect'
),

marked as (
    select
        *,
        -- HTML that comes in the place of an image or a script is shown to no visitor.
        coalesce(kind = 'html' and url in (from loaded), false) as is_false_asset,
        coalesce(canonical_url <> url and canonical_leads_to is distinct from url, false) as is_copy
    from pages
    left join (select url as canonical_url, final_url as canonical_leads_to from _chains) using (canonical_url)
)

select
    url, host, depth, parent_url, hops, status, redirect_url, elapsed_ms, title, description, h1, headings,
    declared_lang, lang, word_count, content_hash, text_hash, main_hash, missing_page, images_without_alt, is_false_asset,
    scripts, script_errors, coalesce(scripts = 'needed' and refresh_url is null, false) as needs_scripts,
    coalesce(kind = 'html' and status = 200 and not is_false_asset, false) as is_page,
    coalesce(kind is null and status = 200 and content_type like '%html%', false) as is_unread,
    coalesce(kind = 'css', false) as is_style_sheet,
    error is null as is_whole,
    _is_clear(status, headers, kind, error) as is_clear,
    reused is null as is_lang_in_doubt,  -- such a row has its language from a less exact detector
    _turned_away(status, headers) is not null as turned_away,
    regexp_matches(
        concat_ws(',', headers['content-security-policy'], meta_csp), '(^|[;,])\s*upgrade-insecure-requests($|[\s;,])', 'i'
    ) as upgrades_requests,
    if(is_copy, canonical_url, url) as original_url,
    case
        when noindex and not judge_all then 'noindex'
        when is_copy and not judge_all then 'canonical'
        when refresh_url is not null then 'refresh'
        when error is not null then 'incomplete'
        when needs_scripts then 'needs_javascript'
    end as not_judged,
    case
        when status is null then coalesce(error, 'no answer')
        when redirect_url is not null then 'redirects to ' || redirect_url
        when status >= 300 then 'status ' || status
        when not_judged = 'noindex' then 'noindex'
        when not_judged = 'canonical' then 'its canonical URL is ' || canonical_url
        when not_judged = 'refresh' then 'refreshes to ' || refresh_url
    end as not_indexable
from marked
left join (
    select source_url as url, min(target_url) as refresh_url
    from links
    where kind = 'refresh' and rel is null and source_url <> target_url
        -- A page that starts a download stays on the screen.
        and target_url not in (select url from pages where status = 200 and content_type not like '%html%')
    group by all
) using (url)
cross join (
    select coalesce(getvariable('judge_all')::boolean, arg_max_null(settings::json ->> 'judge_all', crawl_id) = 'true', false) as judge_all
    from crawls
    where state <> 'failed'
)
