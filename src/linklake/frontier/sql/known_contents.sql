-- One row per URL of which a body has a row in `contents`: the hash of the newest such body.
select md5_number(url) as key, arg_max(content_hash, crawl_id) as content_hash
from {pages}
semi join _contents using (content_hash)
group by key
