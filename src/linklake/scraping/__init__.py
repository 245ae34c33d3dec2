"""What --select, --extractor and --content take from a page, as it arrives or from the lake."""
