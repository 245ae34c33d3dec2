-- One row per distinct body that `--content` has read, as it is stored.
with copies as not materialized (
    from _contents union all from _live_contents
)

select * exclude (filename)
from copies
semi join (select content_hash, max(filename) as filename from copies group by content_hash)
    using (content_hash, filename)
