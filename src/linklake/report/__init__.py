"""The path by which the notebooks of version 0.1.0 import their charts."""
