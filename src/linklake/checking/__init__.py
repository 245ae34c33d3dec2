"""`check`: the crawl and the audit in one process, with each finding at its file and line."""
