"""From bytes to links, metadata and text."""
