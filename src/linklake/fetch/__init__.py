"""HTTP, redirects, robots.txt, politeness and rendering."""
