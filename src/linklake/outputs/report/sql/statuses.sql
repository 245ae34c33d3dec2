-- One row per status.
select coalesce(status::varchar, 'no answer') as status, count(*) as pages
from pages
group by all
order by 1
