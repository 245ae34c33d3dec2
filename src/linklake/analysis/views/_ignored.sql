-- One row per crawl, with the selectors of its --ignore-changes.
select crawl_id, coalesce(from_json(settings::json -> 'ignore_changes', '["varchar"]'), []) as ignored from crawls
