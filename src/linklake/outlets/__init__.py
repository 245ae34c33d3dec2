"""Files outside the lake that a crawl keeps current. All of them can be made again from the lake."""
