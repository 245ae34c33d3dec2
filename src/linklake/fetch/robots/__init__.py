"""robots.txt, and what else a site says of its use."""
