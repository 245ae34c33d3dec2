"""Which images belong to the content, and where each lies."""

import re

from linklake.parse.content.elements import Element
from linklake.parse.content.hints import BOILERPLATE, hints_of

SOURCES = ("data-src", "data-lazy-src", "data-original", "src", "data-srcset", "srcset")  # a script sets the real src
ICON, PICTURE = 32, 200  # pixels
PIXELS = re.compile(r"\d{1,5}(?=(?:px)?$)")


def source_of(image: Element) -> str:
    for name in SOURCES:
        if (value := image.get(name).strip()) and not value.startswith("data:"):
            return value.split()[0].rstrip(",") if name.endswith("srcset") else value
    return ""


def says_something(image: Element) -> bool:
    """An empty alt declares a decoration, but editors also write it for any picture without a description."""
    if image.hidden or image.get("role") in ("presentation", "none") or image.get("aria-hidden") == "true":
        return False
    if image.get("alt").strip():
        return True
    sizes = [int(found[0]) for name in ("width", "height") if (found := PIXELS.match(image.get(name)))]
    if not source_of(image) or min(sizes, default=PICTURE) <= ICON:
        return False
    return "alt" not in image.node.attrs or max(sizes, default=0) >= PICTURE or image.node.closest("figure") is not None


def is_among(image: Element, place: int, kept: list[bool]) -> bool:
    """Whether an image on a line of its own, before the block at `place`, is next to content in the same element."""
    element, before, after = image, place - 1, place
    while element.parent:
        hints = hints_of(element.tag, element.get("role"), element.classes, element.get("id"))
        if element.start < element.end:
            if hints.isdisjoint(("caption", "figure")) or any(kept[element.start : element.end]):
                break
            before, after = element.start - 1, element.end
        if element.hidden or not hints.isdisjoint(BOILERPLATE):
            return False
        element = element.parent
    return any(kept[index] for index in (before, after) if element.start <= index < element.end)
