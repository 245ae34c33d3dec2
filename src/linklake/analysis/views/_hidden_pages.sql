-- One row per URL that may be a page with links, which the crawl could not read. `why` is one of:
-- unseen (others may well get it), broken (nobody does), closed (to crawlers, or by the crawl's own settings).
select url, site_of(url) as site, why
from (
    select url, via, case
        when state = 'pending' or reason in ('max_pages', 'max_pages_per_host', 'crawl_delay', 'host_down', 'robots_unreachable') then 'unseen'
        when reason in ('robots', 'nofollow', 'trap', 'excluded', 'scope', 'max_depth') then 'closed'
        when status = 500 then 'broken'
        when not is_clear or scripts = 'needed' and status = 200 or status in (401, 402, 403, 407, 408, 451) then 'unseen'
    end as why
    from urls
    left join (select url, status, scripts, _is_clear(status, headers, kind, error) as is_clear from pages) using (url)
)
where why is not null
    and url not in (from _passed_over)
    and via not in ('asset', 'canonical', 'alternate', 'reference', 'sitemap_file', 'feed')
    and not regexp_matches(url, '\.(pdf|zip|gz|png|jpe?g|gif|webp|svg|mp[34]|css|js)$', 'i')
