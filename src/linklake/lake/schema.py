"""Every table and column, once. The descriptions travel in the Parquet files and fill docs/tables.md."""

from typing import NamedTuple

TEXT, TEXTS, TIME = "varchar", "varchar[]", "timestamptz"
FLAG, INT, BIG, REAL, BYTES = "boolean", "integer", "bigint", "double", "blob"
TEXT_MAP, TEXTS_MAP = "map(varchar, varchar)", "map(varchar, varchar[])"
JSON, ITEMS = "json", "struct(format varchar, type varchar, data varchar)[]"

HEADINGS = "struct(level integer, text varchar)[]"


class Column(NamedTuple):
    name: str
    type: str
    description: str


class Table(NamedTuple):
    name: str
    grain: str
    columns: tuple[Column, ...]

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]


def table(name: str, grain: str, *columns: tuple[str, str, str]) -> Table:
    return Table(name, grain, tuple(Column(*column) for column in columns))


CRAWL_ID = ("crawl_id", INT, "The crawl. A lake numbers its crawls from 1.")
HOST = ("host", TEXT, "The host name, without the port.")
DOMAIN = ("domain", TEXT, "The registered domain by the Public Suffix List, or the host where there is none.")
DEPTH = ("depth", INT, "Links from the nearest seed. Under dfs, the length of the path taken.")
PARENT = ("parent_url", TEXT, "The page before it on that path; null for a seed.")
HOPS = ("hops", INT, "Steps at the end of that path that cost no depth, such as redirects.")

CRAWLS = table(
    "crawls",
    "a crawl",
    CRAWL_ID,
    ("kind", TEXT, "`crawl`; under monitor `full`, `feed` or `visit` (of new sites' start pages)."),
    ("started_at", TIME, "When it began."),
    ("finished_at", TIME, "When it ended; null until then."),
    ("state", TEXT, "`running` (also after a kill), `paused`, `finished`, `failed` or `abandoned`."),
    ("stop_reason", TEXT, "`exhausted`, `interrupted`, `restart`, `network`, `nothing_fetched`, or the limit's name."),
    ("seeds", TEXTS, "The URLs that it started from."),
    ("settings", TEXT, "The settings of its last run, as JSON."),
    ("seed_inputs", TEXTS, "Each seed as it was given, without its password; null under monitor. See `seed_results`."),
    ("seed_urls", TEXTS, "The URL of each of those, or null where it is none."),
)
PAGES = table(
    "pages",
    "a URL that was requested in one crawl, robots.txt aside",
    CRAWL_ID,
    ("url", TEXT, "The URL."),
    HOST,
    DOMAIN,
    ("tld", TEXT, "The public suffix, such as `com` or `co.uk`; null for an address."),
    DEPTH,
    PARENT,
    (
        "place",
        BIG,
        "Its place in its level's queue, which a redirect's target shares. Under dfs, in the crawl.",
    ),
    HOPS,
    ("fetched_at", TIME, "When the last attempt began."),
    ("status", INT, "The HTTP status; null if no answer came."),
    ("error", TEXT, "What went wrong, as `kind: detail`, other than the status."),
    ("attempts", INT, "Requests made, retries included."),
    ("elapsed_ms", REAL, "How long the last attempt took."),
    ("content_type", TEXT, "The media type, in lower case and without parameters."),
    ("kind", TEXT, "What the body was read as: `html`, `sitemap`, `feed` or `css`; null if none of them."),
    ("size", BIG, "Bytes of the stored body; for one that was not downloaded, its Content-Length."),
    ("truncated", FLAG, "Whether the body is incomplete. `error` says why."),
    ("not_modified", FLAG, "Whether the server answered 304, so that the stored body stands for its answer."),
    ("reused", FLAG, "Whether `--reuse` took the answer from an earlier crawl. The times are those of its request."),
    ("headers", TEXT_MAP, "The response headers by lower-case name, without Set-Cookie."),
    ("redirect_url", TEXT, "Where an HTTP redirect points."),
    (
        "status_with_cookies",
        INT,
        "For a redirect that sets a cookie: the last status on its host, with that sent back.",
    ),
    (
        "missing_page",
        TEXT_MAP,
        "Under `--soft-404`, on a site's first page: the url, status, title and so on of the answer for a made-up URL.",
    ),
    ("content_hash", TEXT, "The key into `bodies`; null if no body is stored."),
    ("title", TEXT, "The title; null if there is none."),
    ("description", TEXT, "The meta description."),
    ("h1", TEXT, "The first top-level heading."),
    ("headings", HEADINGS, "The level and text of each heading, in order; 1,000 at most."),
    ("canonical_url", TEXT, "The URL that the page, or else its Link header, names as canonical."),
    ("noindex", FLAG, "Whether a robots meta tag or X-Robots-Tag says noindex."),
    (
        "opt_outs",
        TEXTS,
        "Which of `noai`, `noimageai`, `noarchive` and `tdm-reservation` its meta tags or headers say.",
    ),
    ("declared_lang", TEXT, "The `lang` of the html tag, as written."),
    ("lang", TEXT, "The language detected in the text, as an ISO 639 code; null if unclear."),
    (
        "word_count",
        INT,
        "Words in the text. In Chinese and Japanese each character is one; in Thai and its like, every four.",
    ),
    ("text_hash", TEXT, "A hash of the text; null if there is no text."),
    ("main_hash", TEXT, "A hash of the text without navigation and footer, or else without what its section shares."),
    ("menu_text", TEXT, "The distinct lines of the text that are in navigation or a footer; null if none is marked."),
    ("anchor_ids", TEXTS, "The ids and anchor names that a fragment can point to."),
    (
        "parse_key",
        TEXT,
        "A hash of the version, settings and headers that it was read by. A recrawl copies on a match.",
    ),
    ("fields", TEXTS_MAP, "For each `--select` name, the texts or attribute values of the matches."),
)
BODIES = table(
    "bodies",
    "one distinct body of a page, sitemap, feed, style sheet, or file of a type that `--store` names",
    ("content_hash", TEXT, "The SHA-256 of the body, in hex; under `--render`, with the rendered HTML appended."),
    ("body", BYTES, "The bytes as served, with the transfer and content codings undone."),
    ("text", TEXT, "An HTML page's text, one block (paragraph, heading, cell) a line."),
    ("rendered", TEXT, "Under `--render`, the HTML after the page's scripts ran."),
)
CONTENTS = table(
    "contents",
    "one distinct body of a good HTML page that `--content` has read",
    ("content_hash", TEXT, "The key into `bodies`."),
    ("main_text", TEXT, "The text without menus, footers and the like."),
    ("markdown", TEXT, "The same with its headings, lists, tables, code and absolute links."),
    ("author", TEXT, "Who the page says wrote it."),
    ("published_at", TIME, "When the page says that it was published."),
    ("items", ITEMS, "Its structured data. The view `structured_data` has a row for each."),
    ("error", TEXT, "Why the body could not be read."),
)
RECORDS = table(
    "records",
    "one result, or one failure, of an `--extractor` in one crawl",
    CRAWL_ID,
    ("url", TEXT, "The page."),
    ("extractor", TEXT, "Its name, as `FILE.py:FUNCTION` without the folder, or `MODULE:FUNCTION`."),
    ("position", INT, "Its place among that extractor's results for the page, from 0."),
    ("data", JSON, "The dict that it gave; null for a failure."),
    ("error", TEXT, "What it raised, as `Class: message`, or that it hung or crashed."),
    ("traceback", TEXT, "Where that happened."),
)
LINKS = table(
    "links",
    "one http(s) link on a page",
    CRAWL_ID,
    ("source_url", TEXT, "The page that holds the link."),
    ("target_url", TEXT, "The URL that it names."),
    ("fragment", TEXT, "What follows `#`, as written; null if nothing does."),
    ("position", INT, "Its place among the page's links, in document order, from 0."),
    (
        "kind",
        TEXT,
        "Followed: `a`, `next` (also prev), `frame`, `redirect`, `refresh`; if asked for, `sitemap` (a page in one), "
        "`sitemap_file`, `feed`, `entry`. Checked if asked for: `asset`, `canonical`, `alternate`, `reference` (cite, "
        "author, license and the like). Only stored: `form`, `other`.",
    ),
    ("text", TEXT, "The link's text, trimmed; else its image's alt."),
    ("rel", TEXT, "The rel attribute, in lower case."),
    ("nofollow", FLAG, "Whether rel, a robots meta tag or X-Robots-Tag says nofollow."),
    (
        "region",
        TEXT,
        "The nearest `nav`, `header`, `footer` or `aside` around it, by tag or role; else `main`.",
    ),
    ("lastmod", TIME, "The time that a sitemap or feed gives for the target."),
    ("tag", TEXT, "The element that holds it; `css` in a style sheet's file; null outside a page."),
    ("hreflang", TEXT, "The element's hreflang, as written."),
    ("alt", TEXT, "The element's alt; null if it has none."),
    ("internal", FLAG, "Whether source and target are on one host."),
    ("source_host", TEXT, "The source's host."),
    ("source_domain", TEXT, "The source's registered domain."),
    ("target_host", TEXT, "The target's host."),
    ("target_domain", TEXT, "The target's registered domain."),
)
URLS = table(
    "urls",
    "a URL that one crawl saw as a seed or as a link of a followed kind",
    CRAWL_ID,
    ("url", TEXT, "The URL."),
    HOST,
    DEPTH,
    PARENT,
    ("via", TEXT, "`seed`, or the kind of the link from the parent; `logout` for a link whose text says so."),
    ("state", TEXT, "`fetched`, `pending` or `skipped`."),
    ("reason", TEXT, "Why it was skipped; docs/promises.md lists the reasons."),
    ("detail", TEXT, "The rule or line that decided."),
)
REQUESTS = table(
    "requests",
    "an HTTP request of one crawl, retries and robots.txt included",
    CRAWL_ID,
    ("url", TEXT, "The URL."),
    HOST,
    (
        "purpose",
        TEXT,
        "`page`, `robots`, `render`, `soft_404`, `redirect` (to send a cookie back) or `probe` (during an outage).",
    ),
    ("started_at", TIME, "When it began."),
    ("elapsed_ms", REAL, "How long it took."),
    ("status", INT, "The HTTP status; null if no answer came."),
    ("pause", REAL, "The seconds that had to pass since the host's reply before."),
)

LISTING = ("listing", FLAG, "Whether a sitemap or feed is expected.")
PROVISIONAL = (
    "provisional",
    FLAG,
    "Whether it was ahead of its level under a page budget, and so may yet fall outside.",
)
# A live part of `pages` has the path that was known at the request. The frontier has the one that counts.
DECLARATIONS = ("declarations", TEXT, "Of a page that may be its site's first: the tags that the profile reads.")
PAGE_PARTS = table("pages", PAGES.grain, *PAGES.columns, LISTING, PROVISIONAL, DECLARATIONS)
# The live parts of `urls` are a log of the frontier's changes, with all that is needed to rebuild it.
URL_LOG = table(
    "urls",
    "a change in a URL's state",
    *URLS.columns,
    HOPS,
    ("barred", FLAG, "Whether its best path so far may not be followed, so that any other path is better."),
    ("check_only", FLAG, "Whether it is only checked, as an asset is, so that its links are not followed."),
    LISTING,
    ("priority", FLAG, "Whether it goes first in its level."),
    ("turn", BIG, "Its parent's place and its link's position, as one number that sorts."),
    ("place", BIG, "Its place in its level's queue, once it is fetched and settled."),
    ("waits", FLAG, "Whether a better path could rule it out, so that it is not fetched ahead."),
    PROVISIONAL,
    ("revision", INT, "The highest one of a URL holds."),
)
# The same, for the paths that lead through pages whose level has not settled. It is never published.
AHEAD_LOG = URL_LOG._replace(name="ahead")

SITE = ("site", TEXT, "The site: an origin, such as `https://example.com`.")
LAST_CRAWL = ("crawl_id", INT, "The last crawl that saw it.")
SITES = table(
    "sites",
    "a site that was crawled, listed for monitor or blocked, over all crawls",
    SITE,
    HOST,
    DOMAIN,
    LAST_CRAWL,
    ("first_seen", TIME, "When the lake first met it."),
    ("start_url", TEXT, "Its shallowest HTML page, from which the profile is read."),
    ("title", TEXT, "The start page's title, else that of Open Graph; 200 characters at most."),
    ("description", TEXT, "The meta description, else that of Open Graph; 1,000 characters at most."),
    ("keywords", TEXTS, "From the keywords and `article:tag` meta tags."),
    ("languages", TEXTS, "ISO 639-1 codes from the html tag, meta tags, Content-Language and the text."),
    ("canonical_url", TEXT, "The start page's canonical URL."),
    ("alternate_languages", TEXT_MAP, "The start page's other versions, by hreflang."),
    ("feeds", TEXTS, "The feeds that the start page names."),
    ("linkbacks", TEXTS, "Its pingback and webmention endpoints."),
    ("sitemaps", TEXTS, "The sitemaps that robots.txt names, and those that were read."),
    ("meta", TEXT_MAP, "Selected meta tags: author, generator, robots, Open Graph, Dublin Core and the like."),
    ("boilerplate", TEXTS, "Text blocks on more than half of a sample of 30 pages; 100 at most."),
    ("last_published_at", TIME, "The latest time in its feeds and sitemaps that is not in the future."),
    ("allowed", FLAG, "True if on the allow list, false if blocked, null if on neither list."),
    ("crawl_enabled", FLAG, "Whether monitor crawls it."),
    ("crawl_active", FLAG, "Whether a monitor run is crawling it."),
    ("next_full_crawl", TIME, "When its next full crawl is due."),
    ("next_feed_crawl", TIME, "When its next feed crawl is due."),
    ("visited_at", TIME, "When monitor last visited it, crawled it in full, or had to stop crawling it."),
    ("redirects_to", TEXT, "The other site to which monitor found that its start page leads."),
    ("error", TEXT, "Why its start page could not be fetched."),
)
FEEDS = table(
    "feeds",
    "a feed of a site, over all crawls",
    SITE,
    ("url", TEXT, "The feed's URL, after redirects."),
    LAST_CRAWL,
    ("depth", INT, "The depth of the page that names it."),
    ("title", TEXT, "The feed's title."),
    ("fetched_at", TIME, "When it was last requested."),
    ("latest_entry_at", TIME, "When its newest entry was published, else updated."),
    ("error", TEXT, "What went wrong the last time."),
)
SITE_LINKS = table(
    "site_links",
    "one site's `a` links to another, crawled or not, over all crawls",
    ("source_site", TEXT, "The site that links."),
    ("target_site", TEXT, "The site that is linked to."),
    LAST_CRAWL,
    ("links", BIG, "How many links that crawl found."),
    ("texts", TEXTS, "Their ten commonest texts."),
    ("first_seen", TIME, "When a page with such a link was first fetched."),
    ("last_seen", TIME, "When one was last fetched."),
)
FULL_CRAWLS = table(
    "full_crawls",
    "a site that a full crawl of monitor has finished",
    CRAWL_ID,
    SITE,
    ("finished_at", TIME, "When the site's crawl ended."),
)

PAGE_RANKS = table(
    "page_ranks",
    "an HTML page with status 200 in the latest crawl, as of the end of its last run",
    ("url", TEXT, "The URL."),
    ("pagerank", REAL, "Over the distinct `a` links between these pages, with redirects resolved and no nofollow."),
    ("content_pagerank", REAL, "The same without navigation: links outside `main`, or on most pages of a section."),
    ("inlinks", INT, "Pages that link to it."),
    ("outlinks", INT, "Pages that it links to."),
    ("click_depth", INT, "Links from the nearest seed, without sitemaps and feeds; null if none lead there."),
)
GRAPH_MEASURES = (
    ("harmonic", REAL, "Harmonic centrality: the sum of 1 ÷ distance from every other one, along those links."),
    ("component", INT, "Its weak component, numbered from 1 for the largest."),
    ("community", INT, "Its community by the Leiden method, numbered from 1 for the largest."),
    ("harmonic_estimated", FLAG, "Whether the graph is so large that `harmonic` is estimated from a sample."),
)
HOST_RANKS = table(
    "host_ranks",
    "a host that the latest crawl requested or linked to",
    HOST,
    ("pagerank", REAL, "Over the distinct `a` links between hosts, without nofollow."),
    ("linking_hosts", INT, "Other hosts with such a link to it."),
    *GRAPH_MEASURES,
)
DOMAIN_RANKS = table(
    "domain_ranks",
    "a domain that the latest crawl requested or linked to",
    DOMAIN,
    ("pagerank", REAL, "Over the distinct `a` links between domains, without nofollow."),
    ("linking_domains", INT, "Other domains with such a link to it."),
    *GRAPH_MEASURES,
)

SNAPSHOTS = (SITES, FEEDS, SITE_LINKS, FULL_CRAWLS, PAGE_RANKS, HOST_RANKS, DOMAIN_RANKS)
BY_BODY = ("bodies", "contents")  # these hold each content_hash once, and outlast the crawl that stored it
PAGE_COLUMNS = {"pages": "url", "links": "source_url", "records": "url"}  # the page that a row belongs to
TABLES = {table.name: table for table in (CRAWLS, PAGES, BODIES, LINKS, URLS, REQUESTS, RECORDS, CONTENTS, *SNAPSHOTS)}
LIVE_TABLES = {
    table.name: table for table in (CRAWLS, PAGE_PARTS, BODIES, LINKS, REQUESTS, RECORDS, CONTENTS, URL_LOG, AHEAD_LOG)
}
