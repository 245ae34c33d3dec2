-- One row per broken target.
select target_url as target, coalesce(error, status::varchar) as problem, count(*) as links, min(source_url) as example_source
from broken_links
group by all
order by links desc, target
