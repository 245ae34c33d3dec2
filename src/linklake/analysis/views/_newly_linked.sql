-- One row per dead URL to which a page leads, directly or by redirects, that did not lead there in the old crawl.
-- The arguments name two relations: `versions` is as `_compared`, and `dead` has the URLs.
create temp macro _newly_linked(versions, dead, url_map) as table
with recursive known as not materialized (
    select url, old, new, old_spellings, coalesce(not old.hides_links, false) as was_read from query_table(versions)
),

-- Where the old crawl has no answer, a redirect is taken to have been there already.
redirects as materialized (
    select url, unnest([false, true]) as is_old, unnest([new.redirect_url, if(was_read, old.redirect_url, new.redirect_url)]) as next
    from known
    where coalesce(new.redirect_url, old.redirect_url) is not null
),

routes as (
    select url, url as dead_url, unnest([false, true]) as is_old from query_table(dead)
    union
    select redirects.url, dead_url, routes.is_old from routes join redirects on next = routes.url and redirects.is_old = routes.is_old
),

spelled as materialized (
    from routes
    union
    select _mapped(spelling, url_map), dead_url, true
    from (select url, unnest(old_spellings) as spelling from known) join routes using (url)
    where is_old
),

-- A page that the old crawl lacks is new only if that crawl would have found it.
unmet as materialized (
    select url, new.parent_hash as parent_hash from known where old is null
),

new_pages as (
    select url from unmet where parent_hash in (select hash(url) from known where was_read)
    union
    select unmet.url from unmet join new_pages on hash(new_pages.url) = parent_hash
),

sources as (
    select url as source, unnest([false, true]) as is_old, unnest([new.crawl_id, old.crawl_id]) as crawl_id, unnest([new.url, old.url]) as source_url
    from known
    where was_read or url in (from new_pages)
)

select dead_url as url, list(source order by source) as linked_from
from (
    select source, dead_url
    from (
        select crawl_id, source_url, _mapped(target_url, url_map) as url
        from all_links
        where crawl_id in (select crawl_id from sources) and kind not in ('redirect', 'form', 'other')
            and coalesce(_mapped(target_url, url_map) in (select url from spelled), false)
    )
    join sources using (crawl_id, source_url)
    join spelled using (url, is_old)
    group by source, dead_url
    having not bool_or(is_old)
)
group by dead_url
