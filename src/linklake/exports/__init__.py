"""A lake's contents in other programs' formats, one kind a file."""
