"""One crawl's life: what was asked, its state, dispatch, progress and finishing."""
