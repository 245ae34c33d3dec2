-- One row per page and changed field, block of text, link or record, whole; `pages` is how many of the site's pages share that edit.
select url, part, before, after, pages, name from _details_of(_latest_changes) where noise is null order by url, number
