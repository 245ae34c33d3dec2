"""Groups of pages with nearly the same text. They are worked out from the stored texts when a query first asks."""
