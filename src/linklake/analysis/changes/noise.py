"""Tells an edit from noise: two texts or URLs that differ only in clocks, dates and random tokens.

Whatever may be meant for a reader counts as an edit, since a false alarm costs less than a missed change.
"""

import re
import string
from datetime import date, timedelta
from itertools import pairwise
from urllib.parse import parse_qsl

from linklake.analysis.changes.alignment import common_length

TIME, TOKEN, COUNTER = "time", "token", "counter"
LONGEST_WORD, LONGEST_LABEL = 2000, 30  # the word is a token
ALPHANUMERIC = string.ascii_letters + string.digits

_MONTH = (
    r"\b(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|(?:nov|dec)(?:ember)?)\b\.?"
)
# How each month's name begins, also in German, Dutch and the Romance and Nordic languages.
MONTHS = (
    "jan|ene|gen", "f[eé][bv]", "m[aä]r|maa", "a[pvb]r", "ma[ijyg]|mei", "jun|juin|giu", "jul|juil|lug", "aug|aoû|ago",
    "se[pt]", "o[ckut]t", "nov", "d[eéi][czs]",
)  # fmt: skip
_MONTH_ELSEWHERE = rf"(?:{'|'.join(MONTHS)})[^\W\d]{{0,7}}"
_WEEKDAY = (
    r"(?:\b(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,3}|\w{3,7}(?:day|[dt]ag|d[iì]|-feira)|mittwoch|dimanche|lunes|martes"
    r"|miércoles|jueves|viernes|s[aá]ba[dt]o|domingo|domenica)\.?,? (?:den )?)?"
)
_YEAR, _DAY = r"(?:19|20)\d\d", r"[0-3]?\d"
_HALF = r"(?: ?[ap]\.?m\b\.?)?"
_UNIT = r"(?:sec|second|min|minute|hr|hour|day|week|month|year)s?"
_UNIT_ELSEWHERE = (
    r"(?:se[ckg][ou]nd|min|stund|heure|h?or[ae]|uur|tim|tag|jour|d[ií]a|giorn|dag|woche|seman|semain|settiman|monat|mois"
    r"|секунд|минут|час|дн)\w{0,5}\b"
)
_DATE = (
    rf"{_YEAR}[-/.][01]?\d[-/.]{_DAY}|{_DAY}[-/.]{_DAY}[-/.]{_YEAR}|{_DAY}/{_DAY}/\d\d|{_YEAR}年\d\d?月\d\d?日"
    rf"|{_DAY}(?:\.|st|nd|rd|th)?[ -](?:of |de )?{_MONTH_ELSEWHERE}\.?,?[ -](?:de )?{_YEAR}"
    rf"|{_MONTH} {_DAY}(?:st|nd|rd|th)?(?:,? {_YEAR})?|{_DAY} {_MONTH}"
)
# These run by themselves. Nobody announces a time to the second.
RUNNING = re.compile(
    rf"(?<!\d)\d\d?:\d\d:\d+(?:[.,]\d+)?{_HALF}(?:Z| ?[+-]\d\d:?\d\d)?"
    rf"|\b(?:(?:\d+|an?|a few) {_UNIT},? ){{1,3}}ago\b|\b\d+[smhd] ago\b|\bjust now\b"
    rf"|\b(?:vor|il y a|hace|há) (?:\d+|eine[mr]|un[ea]?|uma?) {_UNIT_ELSEWHERE}"
    rf"|\b\d+ {_UNIT_ELSEWHERE} (?:fa|geleden|sedan|siden|назад)\b|\d{{1,3}} ?(?:秒|分钟?|時間|小时)前"
    rf"|(?:©|\(c\)|copyright) ?(?:{_YEAR} ?[-\u2013] ?)?{_YEAR}",
    re.I,
)
SINCE_1970 = re.compile(r"\b(?:1[6-9]|2[01])\d{8}(?:\d{3}){0,3}(?:\.\d+)?\b")
# These may as well be opening hours or a deadline.
STATED = re.compile(
    rf"(?<![\d.]){_WEEKDAY}(?P<date>{_DATE})(?!\d)|(?<![\d:])[0-2]?\d:[0-5]\d(?!\d){_HALF}"
    r"|\b(?:yesterday|today)\b",
    re.I,
)
# Beside these, a date is always a clock's. Where a language's word is missing, that costs a false alarm.
STAMPS = re.compile(
    r"\b(?:updat|modif|generat|render|served|built|posted|publish|refresh|clock|it is|today is|now\b|as of|stand:"
    r"|time\b|(?:server|local|current) date|a[ck]?tuali[sz]|mise? à jour|aggiorn|bijgewerkt)|更新",
    re.I,
)
ANNOUNCES = re.compile(
    r"\b(?:open\w*|clos\w+|hours|deadline|due|until|till|starts?|begins?|ends?|expir\w+|valid|effective|depart\w*|arriv\w+"
    r"|deliver\w*|postponed|(?:re)?scheduled|event|meeting|concert|version|release"
    r"|apply|exam|register|registration|check-in)\b"
    r"|\d\d?:\d\d ?(?:[ap]m )?(?:[-\u2013]|to) ?\d\d?:\d\d",
    re.I,
)
DURATION = re.compile(r"(?<![\d.,])\d+(?:[.,]\d+)? ?(?:[mµun]?s|secs?|(?:milli|micro)?seconds?)\b", re.I)
MEASURES = re.compile(
    r"\b(?:generat|render|served|loaded|took|quer[iy]|elapsed|execut|processed|built|uptime|time\b)", re.I
)
NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
# Not what a plan allows, as in "10,000 visits a month".
COUNTS = re.compile(
    rf"(?<![\d.,])(?<!up to ){NUMBER.pattern}(?= (?:views|visits|visitors|hits|(?:users|guests)\b.{{0,30}}online)\b"
    rf"(?! ?/| (?:per|an?|each|monthly|included)\b))"
    rf"|\b(?:visitors?|views|hits)\W{{1,3}}(?>{NUMBER.pattern})(?! ?[\w$€£])",
    re.I,
)
# What follows these words looks random, and matters. So do an IBAN and a wallet's address, in any language.
NAMES_A_VALUE = re.compile(
    r"\b(?:iban|account|wallet|address|bitcoin|btc|eth|pay\w*|sha-?\d*|md5|checksum|fingerprint|coupon|promo\w*|voucher|discount"
    r"|sku|model|part|isbn|phone|tel|call)\b|://"
    r"|\b(?-i:[A-Z]{2}\d\d[A-Z]{0,4}\d{10}|bc1[a-z\d]{25}|0x[\da-fA-F]{40}\b)",
    re.I,
)
VOLATILE_PARAMETER = re.compile(
    r"_|t|ts|cb|r(a?nd|andom)|.*(csrf|xsrf|nonce|token|timestamp|cache|session|signature|expires).*|sig|state|x-amz-date",
    re.I,
)
ID_PARAMETER = re.compile(r"(.*[^a-z])?(id|key|sku|code|p|v)|.*[a-z]Id")
WORDS = re.compile(r"[A-Za-z][a-z]+(?:[-_ ][A-Za-z][a-z]*)*")


def noise_of(before: str, after: str, day: date = date.max, label: str = "") -> str | None:
    """Which kind of noise two different texts differ in; None if they differ in more.

    `day` is when the second was fetched. `label` is the block before it, which may say what a bare value is.
    """
    if len(label) <= LONGEST_LABEL and " " not in STATED.sub("", before).strip():
        before, after = f"{label} {before}".lstrip(), f"{label} {after}".lstrip()
    if _is_announced(before, after, day):
        return None
    before, after = without_times(before), without_times(after)
    old, new = before.split(), after.split()
    if old == new:
        return TIME
    if COUNTS.sub("\0", before) == COUNTS.sub("\0", after):
        return COUNTER
    if len(old) != len(new) or NAMES_A_VALUE.search(before):
        return None
    return TOKEN if all(one == other or _are_tokens(one, other) for one, other in zip(old, new, strict=True)) else None


def noise_of_urls(before: str, after: str, is_internal: bool) -> str | None:
    """Only a query's values can be noise. Another site's mostly say where a link leads, as whom a payment is for."""
    (old_path, _, old_query), (new_path, _, new_query) = before.partition("?"), after.partition("?")
    old, new = parse_qsl(old_query, keep_blank_values=True), parse_qsl(new_query, keep_blank_values=True)
    if old_path != new_path or old == new or [name for name, _ in old] != [name for name, _ in new]:
        return None
    for (name, one), (_, other) in zip(old, new, strict=True):
        if one != other and not (VOLATILE_PARAMETER.fullmatch(name) and _may_be_volatile(name, one, other)):
            is_own_value = is_internal and not ID_PARAMETER.fullmatch(name) and not STATED.fullmatch(one)
            if not (is_own_value and noise_of(f"{name} {one}", f"{name} {other}")):
                return None
    return TOKEN


def without_times(text: str) -> str:
    """Also what makes an edit the same on pages that were served at different moments."""
    text = RUNNING.sub("\0", text)
    if not NAMES_A_VALUE.search(text):
        text = SINCE_1970.sub("\0", text)
    if MEASURES.search(text) or DURATION.fullmatch(text):
        text = DURATION.sub("\0", text)
    return text if ANNOUNCES.search(text) else STATED.sub("\0", text)


def without_numbers(text: str) -> str:
    return NUMBER.sub("0", text)


def _is_announced(before: str, after: str, day: date) -> bool:
    """In any language: no clock shows a day to come."""
    if STAMPS.search(after) or RUNNING.search(after):
        return False
    pairs = zip(STATED.finditer(before), STATED.finditer(after), strict=False)
    changed = (match["date"] for pair in pairs if pair[0][0] != pair[1][0] for match in pair)
    return any(written and _earliest_day(written) - day > timedelta(1) for written in changed)


def _earliest_day(written: str) -> date:
    """That it may stand for, as 3/4/2027 is in March or in April. Without a year it may be long ago."""
    numbers = [int(number) for number in re.findall(r"\d+", written)]
    if (year := max(numbers)) < 1900:
        return date.min
    rest = [number for number in numbers if number != year]
    named = [month for month, name in enumerate(MONTHS, 1) if re.search(rf"\b(?:{name})", written, re.I)]
    month, day = (named[0], rest[0]) if named else rest if numbers[0] == year else sorted(rest)
    return date(year, min(max(month, 1), 12), 1) + timedelta(day - 1)


def _may_be_volatile(name: str, one: str, other: str) -> bool:
    """Not `t=123456` for a topic, or `state=new-york`."""
    return min(len(one), len(other)) >= (9 if name == "t" else 6) and not all(map(WORDS.fullmatch, (one, other)))


def _are_tokens(one: str, other: str) -> bool:
    """Two random words have the same length and little in common, unlike two numbers of a catalog."""
    if len(one) != len(other) or len(one) > LONGEST_WORD:
        return False
    start = len(one[: common_length(one, other)].rstrip(ALPHANUMERIC))
    end = len(one) - len(one[::-1][: common_length(one[::-1], other[::-1])].rstrip(ALPHANUMERIC))
    one, other = one[start:end], other[start:end]
    is_unlike = 2 * sum(map(str.__eq__, one, other)) <= len(one)
    return (
        is_unlike and bool(re.fullmatch(r"[\w+/=.:-]{6,}", one + other, re.A)) and any(map(_looks_random, (one, other)))
    )


def _looks_random(word: str) -> bool:
    kinds = ["0" if c.isdigit() else "A" if c.isupper() else "a" for c in word if c.isalnum()]
    turns = sum(kind != following for kind, following in pairwise(kinds))
    is_hex = re.fullmatch(r"[\da-f-]{8,}|[\dA-F-]{8,}", word) and (("0" in kinds and turns) or len(kinds) >= 16)
    return len(word) >= 6 and bool(is_hex or turns >= 4 or (turns >= 2 and "0" in kinds and len(word) >= 8))
