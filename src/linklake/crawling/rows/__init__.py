"""What a parser does: from a file of answers to rows of the lake."""
