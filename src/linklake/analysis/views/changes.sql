-- One row per URL that differs between the latest crawl and the last earlier one of related seeds; under monitor, its site's last two.
from changes_between((from _previous), (from _latest))
