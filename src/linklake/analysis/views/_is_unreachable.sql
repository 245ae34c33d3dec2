-- Whether a URL was skipped because its site cannot be reached. Such a site gives no robots.txt, so its URLs are never requested.
create temp macro _is_unreachable(reason, detail) as
reason = 'robots_unreachable' and regexp_matches(detail, '^\S+: (connection|dns|tls|timeout):')
