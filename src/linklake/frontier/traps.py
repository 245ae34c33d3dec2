"""URLs that a site makes up without end. No rule counts pages, so long pagination is never cut."""

import re

MAX_SEGMENTS = 40
MAX_PARAMETERS = 100
# A block of segments three times in a row. Numbers and letters need five: /2020/01/01/01 and /a/a/a/ are real.
REPEATS = re.compile(r"((?:/[^/]*){1,10}?)\1\1(?=/|$)")
REPEATED_PARAMETERS = re.compile(r"((?:&[^&]+){1,5}?)\1\1(?=&|$)")
SIXFOLD = re.compile(r"(.+?)\1{5}")
NESTED_ESCAPES = re.compile(r"%(?:25){4}|(?:amp(?:;|%3B)){3}", re.I)


def trap_in(target: str) -> str | None:
    """What marks this path and query as a trap, if anything does."""
    path, _, query = target.partition("?")
    if (segments := path.count("/")) > MAX_SEGMENTS:
        return f"the path has more than {MAX_SEGMENTS} segments"
    if segments >= 3 and len(set(path.split("/"))) < segments:
        for repeat in REPEATS.finditer(path):
            if repeat[1] * 5 in path or (len(repeat[1]) > 2 and not repeat[1].replace("/", "").isdigit()):
                return f"the path repeats {repeat[1]}"
    if query.count("&") >= MAX_PARAMETERS:
        return f"the query has more than {MAX_PARAMETERS} parameters"
    if query.count("&") >= 2 and (repeated := REPEATED_PARAMETERS.search("&" + query)):
        return f"the query repeats {repeated[1]}"
    if query.count("?") > 3 or (("%" in target or ";" in query) and NESTED_ESCAPES.search(target)):
        return "the URL holds itself again and again"
    return None


def growth_in(url: str, parent_url: str | None) -> str | None:
    """A URL that is its parent with the same piece added for the sixth time, as in ?q=xyxyxyxyxyxy."""
    if parent_url and len(url) > len(parent_url) and url.startswith(parent_url):
        piece = url[len(parent_url) :]
        if not piece.isdigit() and url.endswith(piece * 6):
            return f"the URL keeps growing by {piece}"
    return None


def may_be_growing(url: str) -> bool:
    """Whether there is any parent from which `growth_in` would take the URL for a trap."""
    return SIXFOLD.match(url[::-1]) is not None
