"""Faults of a page's markup that its links and its text do not show."""

import json
import re
from collections.abc import Iterator
from itertools import groupby, islice
from typing import NoReturn

from turbohtml import Element

from linklake.parse.document import MAX_LINKS, Link
from linklake.parse.links import DISGUISED_EMAIL, LinkReader
from linklake.parse.text import text_or_alt
from linklake.parse.tree import Tree, attribute

NAMES = ("aria-label", "aria-labelledby", "title", "alt")  # Accessible Name and Description Computation 1.2, 4.3.2
NAMED = ", ".join(f"[{name}]" for name in NAMES)
HIDDEN = "[hidden], [aria-hidden=true], [style*='display:none'], [style*='display: none']"
# Pages that are also XHTML wrap their scripts in these, and search engines read past them.
WRAPPER = re.compile(r"\A(?://|/\*)? ?(?:<!\[CDATA\[|<!--) ?(?:\*/)?|(?://|/\*)? ?(?:\]\]>|-->) ?(?:\*/)?\Z")
MOST_ERRORS = 100


def links_without_text(reader: LinkReader, links: list[Link]) -> list[str]:
    """The targets of the links that give a screen reader nothing to say."""
    if not (bare := {link.target_url for link in links if link.kind == "a" and not link.text}):
        return []
    runs = groupby(reader.tree.select("a[href]")[:MAX_LINKS], lambda node: node.attr("href"))
    resolved = ((reader.resolve(href or "")[0], run) for href, run in runs)
    targets = (target for target, run in resolved if target in bare and _lacks_name(list(run)))
    return list(dict.fromkeys(target for target in targets if target and DISGUISED_EMAIL not in target))


def _lacks_name(run: list[Element]) -> bool:
    """Of links in a row with one href. A parser splits a link that is nested or left open, and leaves empty pieces."""
    nameless = list(filter(has_no_name, run))
    return len(nameless) == len(run) or any(link.select_one("img, svg") for link in nameless)


def has_no_name(link: Element) -> bool:
    if text_or_alt(link) or link.closest(HIDDEN):
        return False
    return not any(attribute(node, name).strip() for node in [link, *link.select(NAMED)] for name in NAMES)


def json_ld_errors(tree: Tree) -> list[str]:
    return list(islice(_errors(tree.json_ld), MOST_ERRORS))


def _errors(scripts: list[str]) -> Iterator[str]:
    for number, script in enumerate(scripts, 1):
        try:
            value = json.loads(WRAPPER.sub("", script.strip()).strip() or "{}", parse_constant=_refuse, parse_int=str)
        except json.JSONDecodeError as error:
            near = " ".join(error.doc[max(0, error.pos - 30) : error.pos + 10].split())
            yield f"script {number}: {error.msg.removesuffix(' at')}, near {near}"
        except (ValueError, RecursionError) as error:
            yield f"script {number}: {error}"
        else:
            if not isinstance(value, dict | list):
                yield f"script {number}: neither an object nor an array"


def _refuse(word: str) -> NoReturn:
    raise ValueError(f"{word} is no JSON value")
