-- One row per body's text, also of those that only the history still has.
select content_hash, text from bodies
union all
select content_hash, text from pruned_texts where content_hash not in (select content_hash from _bodies union all select content_hash from _live_bodies)
