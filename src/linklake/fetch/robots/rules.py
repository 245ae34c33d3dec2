"""robots.txt by RFC 9309, read so that a refusal can name its line."""

import re
import string
import time
from collections.abc import Container
from dataclasses import dataclass, field, replace
from urllib.parse import quote

from linklake.settings import PRODUCT_TOKEN
from linklake.urls.normalize import normalize, target_of

MAX_SIZE = 1024 * 1024
MAX_REDIRECTS = 5
LIFETIME = 24 * 3600
# While the file is unreachable, an older copy holds (2.4), and the file is asked for again now and then.
LONGEST_USE, RETRY_INTERVAL = 30 * LIFETIME, 600

LINE = re.compile(
    r"\s*(?:(?P<agent>user[- ]?agent)|(?P<allow>allow)|(?P<disallow>dis{1,2}al{1,2}ow)"
    r"|(?P<delay>crawl[- ]?delay)|(?P<sitemap>site-?map)"
    r"|(?P<signal>content-signal)|(?P<usage>content-usage))(?:\s*:|\s)",
    re.I | re.A,
)
UNRESERVED = string.ascii_letters + string.digits + "-._~"

Rule = tuple[str, bool, int]  # pattern, allows, line


@dataclass(slots=True)
class Robots:
    """What one origin's robots.txt says to one agent."""

    agent: str  # and after it, with spaces between, those that are obeyed too
    read_at: float = field(default_factory=time.time)
    rules: list[Rule] = field(default_factory=list)  # strongest first
    crawl_delay: float = 0.0
    sitemaps: list[str] = field(default_factory=list)
    failure: tuple[str, str] | None = None  # why the whole origin is closed to us: reason, detail
    others: list[list[Rule]] = field(default_factory=list)  # the rules of each agent that --obey names
    preferences: list[tuple[str, str, str]] = field(default_factory=list)  # agent, `signal` or `usage`, and the value
    unreachable_at: float = 0.0  # when this copy last had to stand in
    status: int | None = None
    packed: str | None = None  # the file, if the site has one

    def is_current(self, agent: str, since: float = 0.0) -> bool:
        """It must have been asked for since then."""
        until = max(self.read_at + LIFETIME, self.unreachable_at + RETRY_INTERVAL)
        return self.agent == agent and since <= max(self.read_at, self.unreachable_at) and time.time() < until

    def is_usable(self, agent: str) -> bool:
        return not self.failure and self.agent == agent and time.time() < self.read_at + LONGEST_USE

    def refusal(self, url: str) -> tuple[str, str] | None:
        """The reason and detail, if the URL may not be requested."""
        if self.failure or not (self.rules or self.others):
            return self.failure
        target = matched_part(url)
        for rules in (self.rules, *self.others):
            pattern, allows, line = deciding_rule(rules, target)
            if not allows and target != "/robots.txt":
                return "robots", f"robots.txt line {line}: Disallow: {pattern}"
        return None


def parse(body: bytes, url: str, agent: str) -> Robots:
    """Merge the groups that name the agent, or else those for `*` (2.2.1). Further agents do not fall back to `*`."""
    own, *others = agent.split(" ")
    groups, sitemaps = read_groups(body, {own, *others, "*"})
    robots = replace(groups.get(own) or groups.get("*") or Robots(agent), agent=agent)
    for group in filter(None, map(groups.get, others)):
        robots.others.append(group.rules)
        robots.preferences = robots.preferences + group.preferences
        robots.crawl_delay = max(robots.crawl_delay, group.crawl_delay)
    targets = (normalize(quote(value, string.punctuation, "latin-1"), url) for value in sitemaps if value)
    robots.sitemaps = list(dict.fromkeys(filter(None, targets)))
    return robots


def read_groups(body: bytes, tokens: Container[str]) -> tuple[dict[str, Robots], list[str]]:
    """What the file says to each of these agents that it names, and the values of its Sitemap lines."""
    groups: dict[str, Robots] = {}
    current: dict[str, Robots] = {}
    sitemaps: list[str] = []
    for_all: list[tuple[str, str, str]] = []  # preferences above the first group
    naming = has_group = False
    for number, raw in enumerate(body.lstrip(b"\xef\xbb\xbf").splitlines(), 1):
        line = raw.partition(b"#")[0].decode("latin-1")
        if not (match := LINE.match(line)):
            continue
        key, value = match.lastgroup, line[match.end() :].strip(" \t")
        if key == "sitemap":
            sitemaps.append(value)
            continue
        if key in ("signal", "usage") and not has_group:
            for_all.append(("*", key, value))
        if key == "agent":
            current, has_group = current if naming else {}, True
            if (token := PRODUCT_TOKEN.match(value.lower())) and token[0] in tokens:
                current[token[0]] = groups.setdefault(token[0], Robots(token[0]))
        for name, group in current.items():
            if key == "delay" and (seconds := re.match(r"[0-9]{0,9}\.?[0-9]{1,9}", value.replace(",", "."))):
                group.crawl_delay = max(group.crawl_delay, float(seconds[0]))
            elif key in ("allow", "disallow") and value:
                group.rules.append((pattern_of(value), key == "allow", number))
            elif key in ("signal", "usage"):
                group.preferences.append((name, key, value))
        naming = key == "agent"
    if for_all:
        groups.setdefault("*", Robots("*"))
    for group in groups.values():
        group.preferences += for_all
        group.rules.sort(key=lambda rule: (-len(rule[0]), not rule[1]))  # 2.2.2: longest first, then allow
    return groups, sitemaps


def deciding_rule(rules: list[Rule], target: str) -> Rule:
    return next((rule for rule in rules if matches(rule[0], target)), ("", True, 0))


def matched_part(url: str) -> str:
    return _canonical(target_of(url).replace("*", "%2A").replace("$", "%24").encode())


def pattern_of(value: str) -> str:
    return _canonical((value[:-1].replace("$", "%24") + value[-1]).encode("latin-1"))


def _canonical(path: bytes) -> str:
    """One spelling for both sides of a comparison (2.2.2)."""

    def unescape(match: re.Match[str]) -> str:
        character = chr(int(match[1], 16))
        return character if character in UNRESERVED else match[0].upper()

    return re.sub(r"%([0-9a-fA-F]{2})", unescape, quote(path, safe="%/?:@!$&()*+,;="))


def matches(pattern: str, target: str) -> bool:
    """Match piece by piece. A regular expression would let a site's many `*` hang the crawl."""
    if "*" not in pattern and pattern[-1] != "$":
        return target.startswith(pattern)
    first, *pieces = pattern.split("*")
    target += "$"
    if not target.startswith(first):
        return False
    position = len(first)
    for piece in pieces:
        if (position := target.find(piece, position)) < 0:
            return False
        position += len(piece)
    return True
