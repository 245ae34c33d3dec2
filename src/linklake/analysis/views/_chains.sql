-- One row per URL that redirects, with where that ends, and the best status that sending cookies back gave on the way.
-- In a loop, final_url is null.
with recursive redirects as (
    select url, redirect_url, status_with_cookies from pages where redirect_url is not null
),

chains as (
    select url, redirect_url as reached, [url] as passed, status_with_cookies from redirects

    union all

    select chains.url, redirects.redirect_url, list_append(passed, reached), redirects.status_with_cookies
    from chains
    join redirects on redirects.url = chains.reached
    where not list_contains(passed, reached) and len(passed) < 100
)

select url, if(is_loop, null, reached) as final_url, hops, is_loop, status_with_cookies
from (
    select url, arg_max(reached, len(passed)) as reached, max(len(passed)) as hops,
        bool_or(list_contains(passed, reached)) as is_loop, min(status_with_cookies) as status_with_cookies
    from chains
    group by url
)
