"""The scope and the rules against a plain model, which works on the parts that a URL was built from."""

from typing import NamedTuple

from hypothesis import given, settings
from hypothesis import strategies as st

from linklake.frontier.rules import Rules
from linklake.frontier.scope import Scope
from linklake.inputs.site_lists import SiteList
from linklake.settings import Settings

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=80)

# Each host with its registered domain. Several end alike without belonging together.
DOMAINS = {
    "a.com": "a.com",
    "www.a.com": "a.com",
    "deep.www.a.com": "a.com",
    "nota.com": "nota.com",
    "a.com.b.co.uk": "b.co.uk",
    "b.co.uk": "b.co.uk",
    "c.co.uk": "c.co.uk",
    "a.notuk": "a.notuk",
    "one.github.io": "one.github.io",
    "two.github.io": "two.github.io",
    "127.0.0.1": "127.0.0.1",
    "127.1.0.1": "127.1.0.1",
}
FILES = ["", "index.html"]
PATHS = [(), ("docs",), ("docs", ""), ("docs", "index.html"), ("docs", "v1.2"), ("docs", "v1.2", "x"), ("docs-old",)]
LOOP, LONG = ("loop",) * 3, ("x" * 9000,)


class Url(NamedTuple):
    host: str
    path: tuple = ()
    scheme: str = "http"
    port: str = ""
    query: str = ""

    def __str__(self):
        return f"{self.scheme}://{self.host}{self.port}/{'/'.join(self.path)}{self.query}"

    def is_under(self, name):
        labels = name.split(".")
        return self.host.split(".")[-len(labels) :] == labels

    def is_listed(self, entries):
        return any(self.is_under(entry.host) and entry.port in ("", self.port) for entry in entries)

    def is_in_folder_of(self, seed):
        folder = seed.path[:-1] if seed.path and seed.path[-1] in FILES else seed.path
        return self.is_on_site_of(seed) and (self.port, self.path[: len(folder)]) == (seed.port, folder)

    def is_on_site_of(self, seed):
        return seed.host in (self.host, f"www.{self.host}") or self.host == f"www.{seed.host}"


class ScopeModel(NamedTuple):
    kind: str
    seeds: list
    allowed: list
    suffix: str | None

    def covers(self, url):
        near = {
            "any": True,
            "host": any(map(url.is_on_site_of, self.seeds)),
            "domain": any(DOMAINS[url.host] == DOMAINS[seed.host] for seed in self.seeds),
            "prefix": any(map(url.is_in_folder_of, self.seeds)),
        }
        return near[self.kind] or url.is_listed(self.allowed) or bool(self.suffix and url.is_under(self.suffix))

    def build(self):
        return Scope(self.kind, map(str, self.seeds), SiteList(map(str, self.allowed)), self.suffix)


hosts, ports = st.sampled_from(list(DOMAINS)), st.sampled_from(["", ":8080"])
urls = st.builds(
    Url, hosts, st.sampled_from(PATHS), st.sampled_from(["http", "https"]), ports, st.sampled_from(["", "?to=/docs/"])
)
scopes = st.builds(
    ScopeModel,
    st.sampled_from(["host", "domain", "prefix", "any"]),
    st.lists(urls, min_size=1, max_size=3),
    st.lists(urls, max_size=1),
    st.sampled_from([None, "uk", "co.uk"]),
)
EVERY_URL = [
    Url(host, path, *rest)
    for host in DOMAINS
    for path in PATHS
    for rest in [("http", "", ""), ("https", "", "?to=/docs/"), ("http", ":8080", "")]
]


def covered(scope):
    return {url for url in EVERY_URL if scope.covers(str(url), url.host)}


@seeded
@given(scopes)
def test_scope_covers_what_the_model_covers(model):
    assert covered(model.build()) == set(filter(model.covers, EVERY_URL))


@seeded
@given(scopes, urls)
def test_adding_a_seed_widens_the_scope_and_says_so(model, seed):
    scope = model.build()
    before, changed = covered(scope), scope.add(str(seed))
    assert scope.covers(str(seed), seed.host)
    assert before <= covered(scope) == covered(model._replace(seeds=[seed, *model.seeds]).build())
    assert changed or covered(scope) == before
    assert not scope.add(str(seed))


class Arrival(NamedTuple):
    """How the crawl came to a URL."""

    depth: int
    hops: int
    via: str
    barred: bool
    listing: bool


def expected_reason(url, arrival, scope, blocked, options):
    """The first reason that applies. The patterns in `options` are plain words."""
    inside = scope.covers(url) or arrival.listing
    own_asset = arrival.via == "asset" and any(map(url.is_on_site_of, scope.seeds))
    ruled = not (arrival.via == "seed" and inside)
    followed = ruled and inside and arrival.via != "asset"
    in_a_style_sheet = arrival.via == "asset" and arrival.hops > 0
    needs_include = followed and options.include and arrival.depth > 0 and not arrival.listing
    too_deep = options.max_depth is not None and arrival.depth > options.max_depth
    reasons = [
        ("blocked", url.is_listed(blocked)),
        ("scope", not (inside or own_asset or options.check_external)),
        ("trap", ruled and url.path == LONG),
        ("excluded", ruled and any(word in str(url) for word in options.exclude)),
        ("excluded", needs_include and not any(word in str(url) for word in options.include)),
        ("too_many_redirects", ruled and arrival.hops > 20),
        ("nofollow", (followed or in_a_style_sheet) and arrival.barred),
        ("trap", (followed or in_a_style_sheet) and options.traps and url.path == LOOP),
        ("max_depth", followed and too_deep and arrival.via != "redirect"),
    ]
    return next((reason for reason, applies in reasons if applies), None)


words = st.lists(st.sampled_from(["docs", "index", "www", "to="]), max_size=2)
options = st.builds(
    Settings,
    include=words,
    exclude=words,
    max_depth=st.sampled_from([None, 0, 1, 2]),
    traps=st.booleans(),
    check_external=st.booleans(),
)
arrivals = st.builds(
    Arrival,
    depth=st.integers(0, 3),
    hops=st.sampled_from([0, 1, 20, 21]),
    via=st.sampled_from(["a", "seed", "redirect", "asset", "sitemap", "entry"]),
    barred=st.booleans(),
    listing=st.booleans(),
)


@seeded
@given(scopes, st.lists(urls, max_size=1), options, st.lists(arrivals, min_size=4, max_size=4))
def test_rules_give_the_reason_that_the_model_gives(scope, blocked, options, arrivals):
    rules = Rules(options, scope.build(), SiteList(map(str, blocked)), False, None)
    for url in (Url(host, path) for host in DOMAINS for path in [*PATHS[:4], LOOP, LONG]):
        for arrival in arrivals:
            depth, hops, via, barred, listing = arrival
            refusal = rules.check(str(url), url.host, depth, hops, via, None, barred, listing, via == "asset")
            reason, detail = refusal or (None, None)
            assert reason == expected_reason(url, arrival, scope, blocked, options)
            assert bool(detail) == bool(reason)


@seeded
@given(st.sampled_from(["x", "xy", "-a", "7"]), st.integers(1, 8), st.booleans())
def test_a_url_that_grows_from_its_parent_is_a_trap_the_sixth_time(piece, times, traps):
    parent = "http://a.com/?q=" + piece * (times - 1)
    rules = Rules(Settings(traps=traps), Scope("host", [parent], SiteList(), None), SiteList(), False, None)
    reason, _ = rules.check(parent + piece, "a.com", 1, 0, "a", parent, False, False) or (None, None)
    assert reason == ("trap" if traps and times >= 6 and not piece.isdigit() else None)
