-- One row per URL that differs between its site's last two full crawls.
from changes_between(null, null, by_site := true)
