-- One row per status.
select coalesce(status::varchar, 'no answer') as status, count(*) as urls
from pages
where {on_site:url}
group by all
order by 1
