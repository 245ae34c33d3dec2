-- severity: error
-- meaning: A page on https loads a file or a frame over http, which browsers block or rewrite.
-- fix: Load it over https.
-- about: links
-- per: link
with recursive insecure as materialized (
    select distinct source_url as url, target_url || ' is loaded over http' as detail, target_url
    from special_links
    where kind in ('asset', 'frame') and source_url ^@ 'https:' and target_url ^@ 'http:'

    union all

    select source_url, target_url || ' redirects to ' || final_url || ', which is loaded over http', target_url
    from troubled_links
    where role = 'asset' and source_url ^@ 'https:' and target_url ^@ 'https:' and final_url ^@ 'http:'
),

sheets as materialized (
    select url, url as sheet from fetched where is_style_sheet
    union all
    select chains.url, final_url from _chains as chains semi join (from fetched where is_style_sheet) as f on f.url = final_url
),

-- A style sheet's files are loaded under the policy of the page that loads it.
loaders as (
    select distinct url, url as loader from insecure

    union

    select loaders.url, source_url
    from loaders
    join sheets on sheet = loader
    join (from links where kind = 'asset' and coalesce(target_url in (select url from sheets), false)) on target_url = sheets.url
)

from insecure
where url in (
    select loaders.url
    from loaders
    join fetched on fetched.url = loader
    where not upgrades_requests and (not is_style_sheet or parent_url is null)
)
