-- One row per URL that redirects, with where that ends. In a loop, final_url is null.
with recursive redirects as (
    select url, redirect_url from pages where redirect_url is not null
),

chains as (
    select url, redirect_url as reached, [url] as passed from redirects

    union all

    select chains.url, redirects.redirect_url, list_append(passed, reached)
    from chains
    join redirects on redirects.url = chains.reached
    where not list_contains(passed, reached) and len(passed) < 100
)

select url, if(is_loop, null, reached) as final_url, hops, is_loop
from (
    select url, arg_max(reached, len(passed)) as reached, max(len(passed)) as hops,
        bool_or(list_contains(passed, reached)) as is_loop
    from chains
    group by url
)
