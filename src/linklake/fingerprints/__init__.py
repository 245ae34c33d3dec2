"""What one page tells of its site: its technologies, its third parties, and whether it only holds a place."""
