-- severity: error
-- meaning: An image, script, style sheet or other file that a page loads gives an error or no answer.
-- fix: Restore the file, or correct or remove the reference to it.
-- about: links
-- per: link
-- needs: assets
select source_url as url, target_url || ': ' || failure as detail, target_url, text
from troubled_links
where failure is not null and role = 'asset'
