-- One row per live part with due pages (null: the refusals), and those of them that were requested by another kind of path.
select
    part,
    list((url, answered.listing <> due.listing)) filter (answered.listing <> due.listing or answered.hops = 0 and due.hops > 0)
from answered
join (select key, hops, listing {due_rows}) as due using (key)
group by part
