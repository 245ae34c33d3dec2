-- One row per URL that the crawl knows of: whether it gave a clear answer, and whether its site was crawled whole.
with answers as (
    select url, _is_clear(status, headers, kind, error) and url not in (select url from _failures where why is not null) as is_clear
    from pages
),

-- Unless they are asked for, some kinds of links give no row in `urls`.
known as (
    select url from urls
    union
    select target_url from links where kind not in ('form', 'other')
)

select
    url,
    coalesce(is_clear and {condition}, false),
    coalesce(is_clear and {condition}, false) and site_of(url) in (select site from site_results where result = 'whole')
from known
left join answers using (url)
order by 2 desc
