-- One row per good HTML page and way (kind: body, text or title) in which it equals others. Copies share a value.
with traits as (
    select url, unnest(['body', 'text', 'title']) as kind, unnest([content_hash, text_hash, title]) as value
    from pages
    where pages.kind = 'html' and status = 200
)

select url, kind, value, count(*) over (partition by kind, value) as copies
from traits
where value is not null
qualify copies > 1
