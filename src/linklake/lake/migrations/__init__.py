"""The only code that knows of older formats.

Format 1, of version 0.1, has no manifest, percent escapes as they were written, and a new name for each snapshot.
Format 2, of version 0.2, has no checksums. It may hold files of format 1, and crawls that version 0.1 began.
Each has fewer columns than the next.

A reader sees an older lake's rows through `rows.py`, and changes nothing. The first writer stores those same rows, by
`rewriting.py`. A published file that only lacks columns stays as it is, since a missing column reads as null.
"""
