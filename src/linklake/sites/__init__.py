"""Site profiles."""
