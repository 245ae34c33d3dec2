"""URLs, hosts, domains and addresses."""
