-- One row per distinct body.
select content_hash, body, text
from _bodies
-- Live parts may repeat a body. "tables" sorts after "live", so a published copy wins.
semi join (select content_hash, max(filename) as filename from _bodies group by content_hash)
    using (content_hash, filename)
