-- One row per URL that leads to a good HTML page, directly or by redirects. Its fragments can be judged if `is_known`.
with shown as (
    select url, coalesce(kind = 'html' and error is null and coalesce(scripts, '') not in ('needed', 'read_fragment'), false) as is_read, scripts
    from pages
    where status = 200 and (kind = 'html' or content_type in ('text/html', 'application/xhtml+xml'))
),

landings as (
    select url as target_url, url as page, false as is_detour from shown

    union all

    -- A consent or sign-in page stands before the target. It says so in its URL, or is told where to return to.
    select
        chains.url,
        final_url,
        split_part(final_url, '?', 1) <> split_part(chains.url, '?', 1) and (
            regexp_matches(final_url, gate) and not regexp_matches(chains.url, gate)
            or regexp_matches(final_url, '[?&][^=&]+=(https?(:|%3A)|/|%2F)') and not contains(chains.url, split_part(final_url, '?', 2))
            or status not in (301, 308) and contains(final_url, '?') and not contains(chains.url, '?')
        )
    from redirect_chains as chains
    join pages using (url)
    cross join (select '(?i)[/._-](consent|log-?(in|on)|sign[_-]?in|sso|o?auth2?|authorize|cookie-?wall|age-?(gate|check))([/._?]|$)' as gate)
)

select target_url, page, scripts, is_read and not is_detour as is_known
from landings
join shown on shown.url = page
