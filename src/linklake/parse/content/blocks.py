"""Splits a page into blocks of text: its paragraphs, headings, list items, cells and code."""

import re
from typing import NamedTuple

import turbohtml

from linklake.parse.content.decorations import icon_label, is_decoration, tick_of, without_line_numbers
from linklake.parse.content.elements import BLOCK_TAGS, CODE, LINE_BREAK, Element, Run, common_ancestor
from linklake.parse.content.formulas import formula_of
from linklake.parse.content.hints import LABELS, ROLE_TAGS, hints_in, hints_of
from linklake.parse.content.images import says_something, source_of
from linklake.parse.content.spacing import plain_text, signed, spaced, tidy_lines
from linklake.parse.tree import BREAK, UNSEEN, Tree
from linklake.parse.words import count_words

NO_TEXT = frozenset((
    *UNSEEN, "template", "svg", "select", "datalist", "textarea", "canvas", "audio", "video", "title",
    "rp", "rt", "rtc", "input", "meta", "link",
)) - {"script"}  # fmt: skip
# Marks for where a line may break. A zero-width joiner or non-joiner is spelling, and stays.
UNWRITTEN = re.compile(f"[\xad\u200b\u2060\ufeff{BREAK}]")
SOURCE_BREAK = re.compile(r"\n[ \t\n]*")
EMOJI = re.compile("[\u200d\u2600-\u27bf\ufe0f\U0001f000-\U0001faff]+")


class Block(NamedTuple):
    text: str
    runs: list[Run]
    element: Element  # the innermost that holds all of the text
    owner: Element  # the innermost of those that starts a new line
    words: int
    link_share: float


class Page(NamedTuple):
    blocks: list[Block]
    holders: list[Element]  # that start a line or hold a whole block, outer before inner
    times: list[Element]
    densest: range  # the blocks of the element with the most prose, within <main>, by turbohtml's Readability
    pictures: list[tuple[int, Block]]  # lines of nothing but images, each with the number of the next block


def split_page(tree: Tree) -> Page:
    if tree.body is None:
        return Page([], [], [], range(0), [])
    splitter = Splitter(tree, tree.body)
    splitter.read(splitter.owners[0])
    holders = [element for element in splitter.elements.values() if element.holds]
    for element in holders:
        role = element.get("role")
        element.hints = hints_of(element.tag, role, element.classes, element.get("id"))
        element.labels = hints_in(" ".join(filter(None, map(element.node.attr, LABELS)))[:200])
        element.landmark = ROLE_TAGS.get(role, element.tag)
    times = [splitter.elements.get(node) for node in tree.select("time, [itemprop=datePublished]")]
    main = next((each for each in holders if each.landmark == "main" and each.end > each.start), None)
    densest = splitter.elements.get((main.node if main else tree.document).main_content(), main)
    blocks = range(densest.start, densest.end) if densest else range(0)
    return Page(splitter.blocks, holders, [*filter(None, times)], blocks, splitter.pictures)


class Splitter:
    def __init__(self, tree: Tree, body: turbohtml.Element) -> None:
        self.tree = tree
        self.blocks: list[Block] = []
        self.pictures: list[tuple[int, Block]] = []
        self.owners = [Element(body, "body", None)]
        self.elements: dict[turbohtml.Element | None, Element] = {body: self.owners[0]}
        self.runs: list[Run] = []
        self.last_image = ""

    def read(self, element: Element) -> None:
        """The parser nests no deeper than browsers do, which Python's stack has room for."""
        for node in element.node:
            if isinstance(node, turbohtml.Text):
                if (text := node.data) != BREAK:
                    self.add(text, element)
            elif isinstance(node, turbohtml.Element) and (child := self.open(node, element)):
                self.read(child)
        self.close(element)

    def add(self, text: str, element: Element) -> None:
        if not text.isascii() or BREAK in text:
            text = UNWRITTEN.sub("", text)
        if element.pre:
            text = "" if element.node.tag in ("table", "tbody", "tr") else self._as_code(text, element.pre)
        if text and (self.runs or element.pre or not text.isspace()):
            self.runs.append(Run(text, element))

    def open(self, node: turbohtml.Element, parent: Element) -> Element | None:
        """None if there is nothing to read inside."""
        tag = node.tag
        if tag == "br" and (self.runs or parent.pre):
            self.runs.append(Run("\n" if parent.pre else LINE_BREAK, parent))
        if tag == "input" and not self.runs and self.owners[-1].tag in ("li", "td", "p"):
            self.add(tick_of(node), parent)
        if tag == "br" or tag in NO_TEXT:
            return None
        element = Element(node, tag, parent)
        if is_decoration(element):
            return None
        if formula := formula_of(element, self.tree):
            element.mark = CODE  # $`x`$ is a formula on GitHub and GitLab, and unchanged text elsewhere
            self.runs += [Run("$", parent), Run(formula, element), Run("$", parent)]
        if tag == "img" and formula is None:
            self._add_image(element)
        if formula is not None or tag in ("img", "script"):
            return None
        if element.tag in BLOCK_TAGS and parent.pre:
            self._end_line(parent)
        elif element.tag in BLOCK_TAGS:
            self._end_block()
            self.owners.append(element)
        element.start = len(self.blocks)
        self.elements[node] = element
        parent.children.append(element)
        return element

    def close(self, element: Element) -> None:
        if element is self.owners[-1]:
            if element.tag == "td" and not self.runs and element.start == len(self.blocks):
                self.add(icon_label(element), element)
            self._end_block()
            self.owners.pop()
        elif element.tag in BLOCK_TAGS and element.tag != "td":
            self._end_line(element)
        element.end = len(self.blocks)
        if element.holds and element.parent:
            element.parent.holds = True

    def _as_code(self, text: str, pre: Element) -> str:
        """Where tags make the lines, the source's own line breaks are only white space."""
        if "\n" in text and pre.node.tag != "pre" and "white-space" not in pre.get("style"):
            text = SOURCE_BREAK.sub(" ", text)
            text = text if self.runs and not self.runs[-1].text.endswith("\n") else text.lstrip(" ")
        return text.replace("\xa0", " ")

    def _add_image(self, image: Element) -> None:
        """One that a script loads often has a copy in <noscript>."""
        if self.runs and EMOJI.fullmatch(image.get("alt")) and image.parent:
            self.add(image.get("alt"), image.parent)
        elif says_something(image):
            source = source_of(image)
            if source != self.last_image or (image.parent or image).tag != "noscript":
                self.runs.append(Run(" ", image))
            self.last_image = source

    def _end_line(self, element: Element) -> None:
        """Highlighters wrap each line of code in an element."""
        if self.runs and not self.runs[-1].text.endswith("\n"):
            self.runs.append(Run("\n", element))

    def _end_block(self) -> None:
        runs, self.runs, owner = self.runs, [], self.owners[-1]
        if not runs:
            return
        runs = signed(without_line_numbers(runs)) if owner.pre else spaced(runs, owner)
        if not (written := [run for run in runs if run.text.replace(LINE_BREAK, "").strip()]):
            if not owner.pre and (image := next((run.element for run in runs if run.element.tag == "img"), None)):
                self.pictures.append((len(self.blocks), Block("", runs, image, owner, 0, 0)))
            return
        whole = plain_text(runs)
        text = whole.rstrip().lstrip("\n") if owner.pre else tidy_lines(whole)
        linked = sum(len(run.text.strip()) for run in written if run.element.href is not None)
        share = linked / sum(len(run.text.strip()) for run in written)
        element = common_ancestor(written[0].element, written[-1].element)
        words = count_words(" ".join(text.split()) if owner.pre else text)
        self.blocks.append(Block(text, runs, element, owner, words, share))
        while element.parent and not element.holds:
            element.holds, element = True, element.parent
