-- One row per link whose target page is there, but has no such anchor.
with whole as (
    select url, anchor_ids from pages where kind = 'html' and status = 200 and error is null
),

landings as materialized (
    select target_url, page, scripts from _fragment_pages where is_known
),

-- A page that leads on by a refresh may pass the fragment along, as static sites' redirect pages do.
stubs as (
    select source_url as page, landings.page as next_page
    from (from links where kind = 'refresh' and rel is null and source_url <> target_url)
    left join landings using (target_url)
),

-- Hashing first keeps text out of the joins.
anchors as materialized (
    select hash(hash(page), unnest(anchor_ids)) as anchor
    from (select url as page, anchor_ids from whole union all select page, anchor_ids from stubs join whole on url = next_page)
),

-- What follows :~: is a text to highlight.
missing as materialized (
    select source_url, target_url, fragment, text, page, scripts, split_part(fragment, ':~:', 1) as id
    from links
    join (from landings where page not in (select page from stubs where next_page is null)) using (target_url)
    where kind = 'a' and fragment is not null and not coalesce(hash(hash(page), fragment) in (from anchors), false)
)

select source_url, target_url, fragment, text
from (select *, coalesce(try(url_decode(id)), id) as decoded from missing)
where case
    -- #/ and #! are routes for scripts, and #zoom=2 is their state.
    when lower(id) in ('', 'top') or id[1] in ('/', '!') then false
    when scripts is distinct from 'none' and regexp_matches(id, '[={]|%7B|^\?|^-?[\d.]+([/,]-?[\d.]+z?)+$') then false
    else hash(hash(page), id) not in (from anchors) and hash(hash(page), decoded) not in (from anchors)
        -- Code hosts put a prefix before the anchors that their users write, and a script scrolls to them.
        and hash(hash(page), 'user-content-' || decoded) not in (from anchors)
        and hash(hash(page), 'user-content-' || lower(decoded)) not in (from anchors)
end
