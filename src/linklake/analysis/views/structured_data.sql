-- One row per JSON-LD, microdata or Open Graph item on a page that `--content` has read.
select url, item.format, item.type, item.data::json as data
from (select url, content_hash from pages where status < 300)
join (select content_hash, unnest(items) as item from contents) using (content_hash)
