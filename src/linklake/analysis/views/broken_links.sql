-- One row per link whose target fails, directly or at the end of its redirects. A target never requested is not broken.
with failing as (
    select url, status, error from pages where status is null or status >= 400 or (status >= 300 and error is not null)
),

broken as (
    from failing

    union all

    select chains.url, failing.status, failing.error
    from redirect_chains as chains
    join failing on failing.url = chains.final_url

    union all

    select url, status, if(is_loop, 'redirect loop', 'too many redirects')
    from redirect_chains
    join pages using (url)
    where is_loop or final_url in (select url from urls where reason = 'too_many_redirects')
)

select source_url, target_url, text, status, error
from links
join broken on broken.url = links.target_url
where kind <> 'redirect'
