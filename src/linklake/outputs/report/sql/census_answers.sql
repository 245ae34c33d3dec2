-- One row per domain of a census. Each question is a list of answers, or null if unknown or not asked of this domain.
with seeds as (
    select distinct crawl_id, unnest(seed_inputs) as input, unnest(seed_urls) as seed from crawls
),

-- A domain that is listed twice, or with and without www, counts once: by the row that got furthest.
listed as (
    select *, coalesce(regexp_extract(seed, '://(?:www\.)?([^/]+)', 1), domain) as name, state = 'live' as is_live
    from {census}
    left join seeds using (crawl_id, input)
    where failure is distinct from 'not_a_domain'
    qualify row_number() over (
        partition by name order by list_position(['live', 'moved', 'parked', 'blocked', 'error', 'unreachable'], state), position
    ) = 1
),

start_pages as (
    select
        crawl_id, url as final_url,
        list_transform(technologies, lambda t: (t.technology, t.category)) as runs,
        list_distinct(list_transform(third_parties, lambda party: party.domain)) as loads
    from all_pages
    where depth = 0 and crawl_id in (select crawl_id from listed)
),

robots as (
    select crawl_id, site, [entry.key for entry in map_entries(agents) if entry.value = 'none'] as shut_out
    from all_site_files
    where name = 'robots.txt' and not list_contains(map_values(agents), 'unknown') and crawl_id in (select crawl_id from listed)
)

select
    name as domain,
    coalesce('.' || suffix, 'no suffix') as suffix,
    if(state is not null, [state], null) as states,
    if(not is_live, [state || coalesce(': ' || failure, '')], null) as failures,
    if(is_live, [t[1] for t in runs if t[2] in ({platforms})], null) as platforms,
    if(is_live, [t[1] for t in runs if t[2] in ({servers})], null) as servers,
    if(is_live, [t[1] for t in runs if t[2] in ({trackers})], null) as trackers,
    if(is_live, [t[1] for t in runs if t[2] not in ({platforms}, {servers}, {trackers})], null) as other_technologies,
    if(state in ('live', 'blocked'), shut_out, null) as agents,
    if(is_live, loads, null) as third_parties,
    if(is_live, [case when final_url ^@ 'http:' then 'plain http' when hsts then 'https with HSTS' else 'https without HSTS' end], null) as https,
    case
        when failure ^@ 'cert_' then [failure]
        when state = 'moved' or cert_expires_at is null then null
        when epoch(cert_expires_at) < epoch(started_at) + 14 * 86400 then ['ends within 14 days']
        else ['valid for longer']
    end as certificates,
    if(is_live and cert_issuer is not null, [cert_issuer], null) as issuers,
    if(is_live and lang is not null, [lang], null) as languages,
    case when is_live and llms_txt then ['has one'] when is_live and not llms_txt then ['has none'] end as llms_txt,
    case when is_live and security_txt then ['has one'] when is_live and not security_txt then ['has none'] end as security_txt
from listed
join (select crawl_id, started_at from crawls) using (crawl_id)
left join start_pages using (crawl_id, final_url)
left join robots on robots.crawl_id = listed.crawl_id and robots.site = site_of(final_url)
