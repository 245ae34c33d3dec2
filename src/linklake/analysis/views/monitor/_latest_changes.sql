-- One row per row of `_changes`, for each site's last two full crawls.
from _changes(null, null, true, map {}::map(varchar, varchar), []::varchar[])
