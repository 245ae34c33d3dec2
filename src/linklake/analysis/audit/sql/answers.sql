-- One row per URL of the crawl, with how much of it the audit could see.
select
    url, parent_url,
    state = 'fetched' or reason in ('robots_unreachable', 'host_down') as is_tried,
    coalesce(is_clear and url not in (select url from _failures where why is not null), false) as is_answered,
    coalesce(is_clear and error is null, false) as has_shown_links
from urls
left join (select url, error, _is_clear(status, headers, kind, error) as is_clear from pages) using (url)
