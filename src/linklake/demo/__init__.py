"""A small made-up web, for trying linklake with no network."""
