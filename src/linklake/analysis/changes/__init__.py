"""What changed in a page, and the histories of pages and links."""
