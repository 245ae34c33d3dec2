-- One row per reason why URLs were not fetched.
select coalesce(reason, state) as reason, count(*) as urls, min(url) as example, arg_min(detail, url) as rule
from urls
where state <> 'fetched'
group by all
order by 2 desc, 1
