-- One row per link that was broken in the crawl before, and that this crawl has not judged.
with working as (
    select url from pages where status < 300
    union all
    select chains.url from redirect_chains as chains join pages on pages.url = final_url where status < 300
),

unjudged as (
    from _broken_before
    anti join broken_links using (source_url, target_url)
    anti join working on url = target_url
    where {on_site:source_url}
)

select
    'not_rechecked' as list,
    target_url || ': ' || min(coalesce(error, 'status ' || status)) as heading,
    source_url as url,
    '“' || min(nullif(text, '')) || '”' as detail,
    target_url
from unjudged
where source_url in (select url from changes where change = 'not_revisited')
    or (source_url, target_url) in (select (source_url, target_url) from links)
group by source_url, target_url
