-- One row per reason for which URLs were not checked, with their number and the first of them.
with own_sites as (
    select distinct site_of(url) from urls where via = 'seed'
),

unchecked as (
    select url, if(reason = 'scope' and site_of(url) in (from own_sites), 'beside', coalesce(reason, state)) as why
    from urls
    where state <> 'fetched' and coalesce(reason, '') not in ('robots', 'robots_unreachable', 'crawl_delay', 'host_down')

    union all

    select url || ' (' || why || ')', 'unverified' from _failures where why is not null

    union all

    select url || ' (' || error || ')', 'cut' from pages where status = 200 and kind in ('html', 'css') and error is not null

    union all

    select target_url, 'anchors'
    from _fragment_pages
    where not is_known and target_url in (select target_url from links where kind = 'a' and fragment is not null)

    union all

    -- /sitemap.xml is asked for although nothing names it.
    select url || ' (' || coalesce(error, 'status ' || status) || ')', 'sitemap'
    from pages
    semi join (from urls where via = 'sitemap_file') using (url)
    where (status >= 400 or error not like 'broken sitemap: %') and (kind = 'sitemap' or url <> site_of(url) || '/sitemap.xml')
)

select why, count(*), min(url) from unchecked group by why order by why = 'scope', why
