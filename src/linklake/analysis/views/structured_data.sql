-- One row per JSON-LD, microdata or Open Graph item on a page that `--content` has read.
select
    url, item.format, item.type,
    _relinked(item.data, list_transform(relative, lambda link: _resolved(link, replace(url, '\', '\\'))), '"', '"')::json as data
from (select url, content_hash from pages where status < 300)
join (
    select content_hash, item, relative_urls[number::varchar] as relative
    from (select content_hash, relative_urls, unnest(items) as item, generate_subscripts(items, 1) as number from _read_contents)
) using (content_hash)
