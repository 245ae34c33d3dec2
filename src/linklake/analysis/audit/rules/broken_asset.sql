-- severity: error
-- meaning: An image, script, style sheet or other file that a page loads gives an error, no answer, or a page in its place.
-- fix: Restore the file, or correct or remove the reference to it.
-- about: links
-- per: link
-- needs: assets
-- Without a title it may be the right file under a wrong type, which browsers use all the same.
with answered_by_page as materialized (
    select url from false_assets semi join (from fetched where status = 200 and title is not null) using (url)
),

misserved as materialized (
    from answered_by_page union select url from _chains where final_url in (from answered_by_page)
)

select source_url as url, target_url || ': ' || failure as detail, target_url, text
from troubled_links
where failure is not null and role = 'asset'

union all

select source_url, target_url || ': an HTML page comes in its place', target_url, min(text)
from (from links where kind = 'asset' and coalesce(target_url in (from misserved), false))
where (tag in ('img', 'script', 'source', 'css') or contains(rel, 'stylesheet'))
    and source_url in (select url from fetched where is_page or is_style_sheet)
group by source_url, target_url
