"""The process pools and their limits."""
