-- One row per seed of these crawls, as it was given. `seed` is its URL, and `tries` are the URLs to try for it, in order.
create temp macro _seeds(crawl_ids) as table
with given as (
    select crawl_id, generate_subscripts(inputs, 1) as position, unnest(inputs) as input, unnest(addresses) as seed,
        unnest(seed_domains) as domain
    from (
        select crawl_id, coalesce(seed_inputs, seeds) as inputs, coalesce(seed_urls, seeds) as addresses, seed_domains
        from crawls where crawl_id in (select unnest(crawl_ids))
    )
)

select
    * replace (coalesce(domain, regexp_replace(_host_of(seed), '^www\.', '')) as domain),
    seed is not null and not regexp_matches(input, '(?i)^[a-z][a-z0-9+.-]*://') as is_bare,
    case
        when not is_bare then [seed]
        -- An address and a name without a dot have no www.
        when regexp_matches(seed, '^https://(www\.|\[|([\d.]+|[^./]+)[:/])') then [seed, _as_http(seed)]
        else [seed, 'https://www.' || seed[9:], _as_http(seed), _as_http('https://www.' || seed[9:])]
    end as tries
from given
