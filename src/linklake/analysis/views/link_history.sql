-- One row per stretch of crawls in which a page linked or redirected to a target, pruned ones too; `is_current` if its last answer did.
select
    url as source_url, target_url, first_crawl, coalesce(links.last_crawl, page.last_crawl) as last_crawl,
    first_seen, coalesce(links.last_seen, page.last_seen) as last_seen, kind, text, is_current
from (from history_entries where entry = 'link') as links
left join (select url, last_crawl, last_seen from history_entries where entry = 'page' and is_current) as page using (url)
