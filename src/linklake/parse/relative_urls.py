"""Which URLs in a text depend on the page's own. A body is read once, but several URLs may serve it.

The text is made a second time for a made-up URL, and the two are compared. lake/views/_relinked.sql is the way back.
"""

ORIGIN, FOLDER, FILE = "//made-up.invalid", "/made-up-folder", "/made-up-file"
DEPTH = 20
QUERY = "?made-up-query"


def made_up_url(url: str) -> str:
    """It has no part in common with this one."""
    return f"{'http' if url.startswith('https') else 'https'}:{ORIGIN}{FOLDER * DEPTH}{FILE}{QUERY}"


def relative_urls(text: str, elsewhere: str, opening: str, closing: str) -> list[str | None] | None:
    """For each piece of the text between two `opening`, the relative URL that it starts with. None if none does."""
    if text == elsewhere:
        return None
    pairs = zip(text.split(opening), elsewhere.split(opening), strict=False)
    return [None if here == there else _relative(there.partition(closing)[0]) for here, there in pairs]


def _relative(url: str) -> str:
    """In one of the forms //host/path, /path, ./path, ../path, ?query and #fragment, or empty."""
    url = url.partition(":")[2]
    if not url.startswith(f"{ORIGIN}/"):
        return url
    path, levels_up = url.removeprefix(ORIGIN), DEPTH
    while path.startswith(f"{FOLDER}/"):
        path, levels_up = path.removeprefix(FOLDER), levels_up - 1
    if levels_up == DEPTH:
        return path
    if path.startswith(FILE):
        return path.removeprefix(FILE).removeprefix(QUERY)
    return ("../" * levels_up or "./") + path[1:]
