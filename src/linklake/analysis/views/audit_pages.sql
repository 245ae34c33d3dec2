-- One row per HTML page with status 200, and whether the rules about content judge it.
-- why_not is noindex, canonical, refresh, incomplete or needs_javascript.
select url, not_judged is null as judged, not_judged as why_not from ({_audit_pages}) where is_page
