"""Plain text has no styles, so signs and spaces have to keep apart what a style keeps apart on the page."""

import itertools
import re
from collections.abc import Callable, Iterable
from operator import attrgetter

from linklake.parse.content.elements import CODE, LINE_BREAK, Element, Run, common_ancestor

BLANKS = f"{LINE_BREAK} \t\n\r\f\xa0"
STRUCK, IS_STRUCK = "~~", attrgetter("element.struck")
ORDINALS = frozenset(("st", "nd", "rd", "th", "e", "er", "re", "ère", "ème", "nde", "o", "a", "º", "ª"))
EXPONENT = re.compile(r"[-+−–]?\w")
ONE_TERM = re.compile(r"[-+−–]?[\w.,]+")
CENTS = re.compile(r"[$£€] ?\d+(?:,\d{3})*\^\d\d$")
FRACTION_SLASH = "\u2044"
UNSPACED_SCRIPTS = "\u2e80"  # Chinese and Japanese begin here
FORMATTING = frozenset(("b", "strong", "i", "em", "u", "mark", "font", "small", "big", "abbr", "ins", "ruby", "rb"))


def spaced(runs: list[Run], owner: Element) -> list[Run]:
    if len(runs) == 1:
        return runs
    is_prose = any(run.element is owner and any(map(str.isalpha, run.text)) for run in runs)
    is_prose = is_prose or (owner.tag == "p" and runs[-1].text.rstrip(BLANKS).endswith((".", "!", "?")))
    result: list[Run] = []
    done = 0
    for script, group in itertools.groupby(runs, lambda run: run.element.script):
        own = list(group)
        done += len(own)
        if script and result and not _is_numerator(own[-1], runs[done : done + 1]):
            own = _with_sign(own, script, result[-3:])
        for place, run in enumerate(own, done - len(own) + 1):
            is_mixed_number = result and result[-1].text[-1].isdigit() and _is_numerator(run, runs[place : place + 1])
            if is_mixed_number or (result and _are_separate(result[-1], run, is_prose)):
                result.append(Run(" ", common_ancestor(result[-1].element, run.element)))
            result.append(run)
    return result


def signed(runs: list[Run]) -> list[Run]:
    """For code, whose spaces are all its own."""
    result: list[Run] = []
    for script, group in itertools.groupby(runs, lambda run: run.element.script):
        own = list(group)
        result += _with_sign(own, script, result[-3:]) if script and result else own
    return result


def plain_text(runs: list[Run]) -> str:
    return with_struck(runs, lambda group: "".join([run.text for run in group]))


def with_struck(runs: list[Run], write: Callable[[Iterable[Run]], str]) -> str:
    """As `write` gives each stretch, with marks around those that are struck out."""
    text = ""
    for struck, group in itertools.groupby(runs, IS_STRUCK):
        text += wrapped(write(group), STRUCK * struck, STRUCK * struck)
    return text


def wrapped(text: str, opening: str, closing: str) -> str:
    """White space stays outside the marks."""
    if not opening:
        return text
    blanked = text.replace(LINE_BREAK, " ")
    start, end = len(text) - len(blanked.lstrip()), len(blanked.rstrip())
    return f"{text[:start]}{opening}{text[start:end]}{closing}{text[end:]}" if end else text


def tidy_lines(text: str) -> str:
    """White space as a browser shows it."""
    if LINE_BREAK not in text:
        return " ".join(text.split())
    return "\n".join(filter(None, map(" ".join, map(str.split, text.split(LINE_BREAK)))))


def _is_numerator(run: Run, following: list[Run]) -> bool:
    if not (following and run.text.isdecimal()):
        return False
    return following[0].text[0] == FRACTION_SLASH or (following[0].text == "/" and run.element.script is not None)


def _with_sign(runs: list[Run], script: Element, earlier: list[Run]) -> list[Run]:
    """10^6, x^(n+1) and x_i, but 1st, H2O, note[1] and $19.99."""
    before = earlier[-1]
    text, last = "".join(run.text for run in runs).rstrip(BLANKS), before.text[-1]
    if last in BLANKS or not EXPONENT.match(text) or (last.isdigit() and script.tag == "sup" and text in ORDINALS):
        return runs
    if script.tag == "sub" and not (last.isdigit() or (last.isalpha() and text[0].isalpha())):
        return runs
    sign, outer = "^" if script.tag == "sup" else "_", common_ancestor(before.element, script)
    if CENTS.search("".join(run.text[-20:] for run in earlier) + sign + text) and runs[0].element.href is None:
        sign = "."
    if ONE_TERM.fullmatch(text):
        return [Run(sign, outer), *runs]
    return [Run(f"{sign}(", outer), *runs, Run(")", outer)]


def _are_separate(before: Run, run: Run, is_prose: bool) -> bool:
    one, other, last, first = before.element, run.element, before.text[-1], run.text[0]
    if one is other or last in BLANKS or first in BLANKS:
        return False
    if one.struck != other.struck:
        return first not in ".,;:!?)" if one.struck else last != "("
    if one.box is not other.box and (last.isalnum() or last in ".!?") and first.isalnum():
        return max(last, first) < UNSPACED_SCRIPTS and not (last == "." and first.isdigit())
    if not (last.isalnum() and first.isalnum()) or (other.script and other.script is not one.script):
        return False
    if one.script is not other.script:
        return (one.script or one).tag == "sup" or last.isdigit() == first.isdigit()
    if one.href != other.href and (None not in (one.href, other.href) or (last + first).isdigit()):
        return True
    # Outside a sentence, style sheets set apart neighbours such as <span>Price</span><span>20</span>.
    if is_prose or other.mark == CODE or common_ancestor(one, other) in (one, other):
        return False
    if one.tag in FORMATTING and other.tag in FORMATTING:
        return False
    return one.href != other.href or (first.isupper() and not last.isupper()) or first.isdigit() != last.isdigit()
