-- One row per page with broken links.
select source_url as source, count(*) as broken_links, mode(text) as example_text
from broken_links
group by source
order by 2 desc, source
