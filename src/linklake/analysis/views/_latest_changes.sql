-- One row per row of `_changes`, for the newest crawl and the related one before it.
-- A macro's arguments are planned wherever it names them, so they are kept short.
with _old as materialized (from _previous),
_new as materialized (from _newest)

from _changes((from _old), (from _new), false, map {}::map(varchar, varchar), []::varchar[])
