-- One row per distinct body.
with copies as not materialized (
    from _bodies union all from _live_bodies
)

select content_hash, body, text, rendered
from copies
-- Live parts may repeat a body. "tables" sorts after "live", so a published copy wins.
semi join (select content_hash, max(filename) as filename from copies group by content_hash)
    using (content_hash, filename)
