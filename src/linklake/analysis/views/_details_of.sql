-- One row per page and edit in a relation like `_latest_changes`, noise included.
create temp macro _details_of(relation) as table
select url, generate_subscripts(edits, 1) as number, unnest(edits, recursive := true) from query_table(relation)
