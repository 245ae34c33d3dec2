-- One row per link whose target page is there, but has no such anchor.
with whole as (
    select url, anchor_ids from pages where kind = 'html' and status = 200 and error is null
),

landings as (
    select url as target_url, url as page from whole
    union all
    select chains.url, final_url from redirect_chains as chains semi join whole on whole.url = final_url
),

-- A page that leads on by a refresh may pass the fragment along, as static sites' redirect pages do.
stubs as (
    select source_url as page, landings.page as next_page
    from (from links where kind = 'refresh' and source_url <> target_url)
    left join landings using (target_url)
),

own_anchors as (
    select url as page, unnest(anchor_ids) as id from whole
),

anchors as (
    from own_anchors
    union all
    select stubs.page, id from stubs join own_anchors on own_anchors.page = next_page
),

wanted as (
    -- What follows :~: is a text to highlight, and #/ and #! are routes for scripts.
    select target_url, fragment, page, split_part(fragment, ':~:', 1) as id
    from (select distinct target_url, fragment from links where kind = 'a' and fragment is not null)
    join landings using (target_url)
    where page not in (select page from stubs where next_page is null) and lower(id) not in ('', 'top') and id[1] not in ('/', '!')
),

missing as (
    select target_url, fragment
    from (from wanted anti join anchors using (page, id)) as wanted
    anti join anchors on anchors.page = wanted.page and anchors.id = try(url_decode(wanted.id))
)

select source_url, target_url, fragment, text from links semi join missing using (target_url, fragment) where kind = 'a'
