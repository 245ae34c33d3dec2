-- A macro: `changes` for any two crawls, as in changes_between(1, 3). url_map is as `diff --map`.
create temp macro changes_between(old_id, new_id, by_site := false, url_map := map {}::map(varchar, varchar)) as table
select url, change, before, after from _changes(old_id, new_id, by_site, url_map, []::varchar[]) where change is not null
