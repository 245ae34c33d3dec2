-- One row per URL that changed, the worst news first.
select change, url, before, after
from changes
order by change <> 'broken', change = 'not_revisited', change, url
