-- One row per distinct body that `--content` has read.
-- Its links are those of the latest crawl's page with that body. One that differs between several such pages is relative.
with served as (
    select
        content_hash, min(url) as url,
        case
            when min(split_part(url, ':', 1)) <> max(split_part(url, ':', 1)) then ''
            when min(site_of(url)) <> max(site_of(url)) then '^($|[^/]|/$|/[^/])'
            when min(folder) <> max(folder) then '^($|[^/])'
            when min(url) <> max(url) then '^($|[?#])'
        end as differing
    from (select content_hash, url, regexp_extract(url, '^[^?]*/') as folder from pages where status < 300)
    group by content_hash
)

select stored.* replace (
    if(url is null or (url = base_url and differing is null), markdown, _markdown_at(markdown, relative_urls, url, differing)) as markdown
)
from _read_contents as stored
left join served using (content_hash)
