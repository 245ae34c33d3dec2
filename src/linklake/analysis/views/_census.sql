-- One row per seed of these crawls, as it was given: the columns of `census`, and some that only a comparison needs.
create temp macro _census(crawl_ids) as table
with ends as materialized (
    select * exclude (error), site_of(reached) as site, rtrim(_host_of(reached), '.') as reached_host,
        coalesce(error, regexp_replace(detail, '^\S+: ', '')) as error
    from _seed_ends(crawl_ids)
),

start_pages as (
    select
        crawl_id, url as reached, kind, title, placeholder, technologies, headers['server'] as server,
        coalesce(lang, nullif(regexp_extract(lower(declared_lang), '^([a-z]{2,3})([-_]|$)', 1), '')) as lang,
        url ^@ 'https:' and regexp_matches(coalesce(headers['strict-transport-security'], ''), '(?i)max-age\s*=\s*"?0*[1-9]') as hsts,
        _turned_away(status, headers) is not null as is_turned_away,
        len(list_distinct(list_transform(third_parties, lambda party: party.domain))) as third_parties
    from all_pages
    where depth = 0 and status is not null and crawl_id in (select unnest(crawl_ids))
),

files as (
    select
        crawl_id, site,
        bool_or(found) filter (name = 'llms.txt') as llms_txt,
        bool_or(found) filter (name = 'security.txt') as security_txt,
        bool_or(
            if(name = 'sitemap.xml', found, nullif(regexp_matches(text, '(?im)(^|\r)[ \t]*site-?map[ \t]*:[ \t]*[^\s#]'), false))
        ) filter (name in ('sitemap.xml', 'robots.txt')) as sitemap,
        max(status) filter (name = 'robots.txt') as robots_status
    from all_site_files
    where crawl_id in (select unnest(crawl_ids))
    group by crawl_id, site
),

with_feeds as (
    select distinct crawl_id, source_url as reached, true as has_feed
    from all_links
    where kind = 'feed' and crawl_id in (select unnest(crawl_ids))
),

origins as (
    select crawl_id, origin as site, address, ipv6, cert_issuer, cert_expires_at, failure as origin_failure
    from all_origins
    where crawl_id in (select unnest(crawl_ids))
),

joined as (
    select
        *,
        coalesce(with_cookies, status, if(reason = 'robots_unreachable', robots_status, null)) as answer,
        if(answer is null or answer in (502, 504), coalesce(if(answer is null, _failure(error), null), origin_failure), null) as silence
    from ends
    left join start_pages using (crawl_id, reached)
    left join with_feeds using (crawl_id, reached)
    left join files using (crawl_id, site)
    left join origins using (crawl_id, site)
)

select
    crawl_id,
    position,
    input,
    domain,
    case
        when seed is null then 'error'
        when placeholder = 'parked' then 'parked'
        when not ends_with('.' || reached_host, '.' || domain) then 'moved'
        when reason in ('robots', 'crawl_delay', 'blocked') or placeholder = 'bot_check' or is_turned_away or answer = 429
            or reason = 'host_down' and (detail ^@ 'turned away' or detail ^@ 'Retry-After') then 'blocked'
        when silence is not null or reason in ('private_address', 'host_down') then 'unreachable'
        when answer < 300 and reason is null and not is_loop or with_cookies is not null then 'live'
        when answer is not null or reason in ('robots_unreachable', 'too_many_redirects')
            or reason = 'max_requests' and reached <> start_url then 'error'
    end as state,
    case
        when seed is null then 'not_a_domain'
        when with_cookies is not null then null
        when is_loop then 'redirect_loop'
        when silence is not null then silence
        when reason = 'blocked' then 'block_list'
        when reason is not null then reason
        when placeholder = 'bot_check' or is_turned_away then 'bot_check'
        when answer >= 400 then 'http_' || answer
        when answer >= 300 then 'bad_redirect'
    end as failure,
    if(is_loop or state is null or reached = start_url and state = 'unreachable', null, reached) as final_url,
    if(silence is null, answer, null) as status,
    if(state = 'unreachable', null, title) as title,
    if(state = 'unreachable', null, lang) as lang,
    if(state = 'unreachable', null, list_transform(technologies, lambda found: found.technology)) as technologies,
    if(state = 'unreachable', null, server) as server,
    address,
    ipv6,
    if(state = 'unreachable', null, hsts) as hsts,
    cert_issuer,
    cert_expires_at,
    llms_txt,
    security_txt,
    sitemap,
    if(answer < 300 and kind = 'html', has_feed is not null, null) as feed,
    third_parties,
    nullif(regexp_extract(domain, '^[^.]+\.(.*[^\d.].*)$', 1), '') as suffix,
    if(final_url is null, null, reached_host) as host,
    seed as _seed,
    site as _site,
    if(answer < 300 and placeholder is null, joined.technologies, null) as _versions
from joined
