"""URLs, HTTP, robots.txt and pacing."""
