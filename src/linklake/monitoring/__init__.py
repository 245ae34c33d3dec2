"""Which site is due, and what its crawl found."""
