-- severity: notice
-- meaning: A page took over 2 s to arrive.
-- fix: Cache the page, or find what the server spends the time on.
select url, printf('%.1f s', elapsed_ms / 1000) as detail from fetched where is_page and elapsed_ms > 2000
