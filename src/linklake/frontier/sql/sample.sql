-- One row per site and equal slice of its pages in URL order. A random sample could miss a whole section.
with sliced as (
    select url, title, size, children, content_hash, site_of(url) as site,
        ntile({count}) over (partition by site_of(url) order by url) as slice
    from {pages}
)

select arg_max((url, title, size, children, content_hash), url) from sliced group by site, slice order by slice
