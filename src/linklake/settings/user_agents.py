"""The name by which robots.txt and robots meta tags address a User-Agent."""

import re
from functools import lru_cache
from itertools import chain

PRODUCT_TOKEN = re.compile(r"[a-z0-9_-]+|\*(?!\S)")
CONTACT = re.compile(r"\+?(?:https?://|www\.|mailto:)[^\s;()]*|[^\s;()]*@[^\s;()]*")
COMPATIBLE = re.compile(r"\bcompatible\b(?:\W*yahoo! )?([^)]*)")  # "Yahoo! Slurp" answers to slurp
COMMENT = re.compile(r"\([^)]*\)?|\[[^\]]*\]?")
NAME = re.compile(r"(?<![^\s;,(\[)+])([a-z0-9][a-z0-9_-]*)([^\s;,()]*)")  # and what follows it, such as a version
ROBOT = re.compile(r"(?<!cu)bot(?![a-z])|crawl|spider|slurp")  # Cubot makes phones
# The words that browsers use for themselves and their systems.
BROWSER = re.compile(
    r"""mozilla|applewebkit|khtml|like|gecko|(headless)?chrome|chromium|safari|firefox|version|mobile|tablet|edg(e|a|ios)?
    |opera|opr|presto|crios|fxios|samsungbrowser|vivaldi|yabrowser|konqueror|msie|trident|compatible|windows|nt|win\d+
    |wow64|x11|linux|ubuntu|fedora|android|macintosh|intel|mac|os|iphone|ipad|cpu|cros|x86_64|x64|i686|build|rv|clr|sv1
    |slcc\d|.|v?[\d_]+""",
    re.X,
)


@lru_cache(maxsize=16)  # each page asks
def product_token(user_agent: str) -> str:
    """`examplebot`, for "ExampleBot/1.0" and for a browser's string with that name anywhere in it."""
    text = CONTACT.sub("", user_agent.lower())
    if not (first := PRODUCT_TOKEN.search(text) or PRODUCT_TOKEN.search(user_agent.lower())):
        return "*"
    compatible = _names("".join(COMPATIBLE.findall(text)[-1:]))
    if first[0] not in ("mozilla", "opera"):  # a robot may also pose as a phone
        return next(filter(ROBOT.search, [first[0], *compatible]), first[0])
    is_explorer = re.search(r"compatible\W*msie", text)  # it lists its add-ons there
    declared = [] if is_explorer else compatible
    robots = filter(ROBOT.search, _names(text))
    products = _names(COMMENT.sub(" ", text))
    versioned = [name for name, rest in NAME.findall(text) if rest.startswith("/") and not BROWSER.fullmatch(name)]
    # A browser's comments name its system and device. One that has no such word is the robot's own.
    comments = [comment for comment in COMMENT.findall(text) if len(_names(comment)) == len(NAME.findall(comment))]
    return next(chain(declared, robots, products, versioned, *map(_names, comments)), first[0])


def _names(text: str) -> list[str]:
    return [name for name, _ in NAME.findall(text) if not BROWSER.fullmatch(name)]
