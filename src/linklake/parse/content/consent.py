"""Finds notices that ask for consent to cookies."""

import re
from collections.abc import Iterator

from linklake.parse.content.blocks import Block, Page
from linklake.parse.content.elements import Element

NAMED = re.compile(
    r"cookie.{0,12}(?:banner|bar|notice|notification|popup|modal|dialog|law|message|warning|wall|disclaimer)|consent"
    r"|gdpr|onetrust|cookiebot|didomi|usercentrics|cmplz|iubenda-cs|qc-cmp|truste[-_]|osano-cm|cc-window|borlabs",
    re.I,
)
SUBJECT = re.compile(r"cookie|consent|privacy|datenschutz|tracking", re.I)
ANSWER = re.compile(
    r"(?:i |yes, |alle |tout )?(?:accept|agree|allow|got it|ok\b|reject|decline|akzept|zustimm|acept|accett|aceit)",
    re.I,
)
ADMISSION = re.compile(
    r"\b(?:we|(?:this|our) (?:web ?)?site)\b[^.]{0,30} uses? [^.]{0,30}cookies"
    r"|\b(?:verwende[nt]|nutz(?:en|t)|utilis(?:e|ons) des|utiliza(?:mos)?|gebruik(?:t|en)) cookies",
    re.I,
)
NOTICE_WORDS, ANSWER_WORDS, NOTICE_BLOCKS = 12, 5, 8


def notices(page: Page, title: int | None) -> Iterator[Element]:
    """By their names, buttons or words. Within the content it takes the first two, since a text may be about it."""
    around_title = {each for each in page.holders if title is not None and each.start <= title < each.end}
    asking = {_asker(block, page) for block in page.blocks if _is_answer(block)}
    if title is not None and not SUBJECT.search(page.blocks[title].text):
        for owner in (block.owner for block in page.blocks if "ookies" in block.text and ADMISSION.search(block.text)):
            outer = owner.parent or owner
            asking |= {owner, outer if outer.end - outer.start <= NOTICE_BLOCKS else owner}
    pending = [(child, False) for child in page.holders[0].children]
    while pending:
        element, in_content = pending.pop()
        if not element.holds or element.start == element.end:
            continue
        is_content = element.landmark in ("main", "article")
        if not (is_content or element in around_title) and element.end - element.start < len(page.blocks):
            is_named = bool(NAMED.search(f"{element.classes} {element.get('id')}"))
            if is_named and (not in_content or any(map(_is_answer, page.blocks[element.start : element.end]))):
                yield element
                continue
            if element in asking and not in_content:
                yield element
                continue
        is_around = element in around_title and title is not None and page.blocks[title].owner.parent is element
        pending += [(child, in_content or is_content or is_around) for child in element.children]


def _is_answer(block: Block) -> bool:
    is_control = block.owner.tag == "button" or block.link_share == 1
    return is_control and block.words <= ANSWER_WORDS and bool(ANSWER.match(block.text))


def _asker(answer: Block, page: Page) -> Element | None:
    """The innermost element with the question."""
    element = answer.owner
    while element.parent and sum(block.words for block in page.blocks[element.start : element.end][:20]) < NOTICE_WORDS:
        element = element.parent
    return element if any(SUBJECT.search(each.text) for each in page.blocks[element.start : element.end][:20]) else None
