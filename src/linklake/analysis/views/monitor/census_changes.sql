-- One row per site that died, moved or otherwise changed between its last two full crawls, or whose certificate ends within 14 days.
from _census_changes(null, null, true)
