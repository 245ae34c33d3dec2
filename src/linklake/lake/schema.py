"""Every table and column, once. The descriptions travel in the Parquet files and fill docs/tables.md."""

from typing import NamedTuple

FORMAT = 3  # of the lake as a whole; migrations/ has the older ones

TEXT, TEXTS, TIME = "varchar", "varchar[]", "timestamptz"
FLAG, INT, BIG, REAL, BYTES = "boolean", "integer", "bigint", "double", "blob"
TEXT_MAP, TEXTS_MAP = "map(varchar, varchar)", "map(varchar, varchar[])"
JSON, ITEMS = "json", "struct(format varchar, type varchar, data varchar)[]"

EDITS = "struct(part varchar, name varchar, before varchar, after varchar)[]"
HEADINGS = "struct(level integer, text varchar)[]"
TECHNOLOGIES = "struct(technology varchar, category varchar, version varchar, evidence varchar)[]"
APP_LINKS = "struct(text varchar, target varchar, region varchar)[]"
THIRD_PARTIES = "struct(domain varchar, kind varchar)[]"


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
    ("seed_inputs", TEXTS, "Each seed as it was given, without its password. See `seed_results`."),
    ("seed_urls", TEXTS, "The URL of each of those, or null where it is none."),
    ("seed_domains", TEXTS, "The registered domain of each of those."),
    ("seed_expected", TEXTS, "Where the list expects each of those to end; null where it does not say."),
    ("unknown_headers", TEXTS, "Request headers that it may have sent without a note in `settings`; mostly null."),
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
    ("canonical_url", TEXT, "The URL that the page's head, or else its Link header, names as canonical."),
    ("noindex", FLAG, "Whether a robots meta tag or X-Robots-Tag says noindex to all, to linklake or to Googlebot."),
    (
        "opt_outs",
        TEXTS,
        "What it objects to: `noai`, `noimageai`, `noarchive`, `tdm-reservation`, and uses such as `ai-train=no`.",
    ),
    ("declared_lang", TEXT, "The `lang` of the html tag, as written."),
    ("lang", TEXT, "The language detected in the text, as an ISO 639 code; if unclear, the declared one or null."),
    (
        "word_count",
        INT,
        "Words in the text. In Chinese and Japanese each character is one; in Thai and its like, every four.",
    ),
    ("text_hash", TEXT, "A hash of the text; null if there is no text."),
    ("main_hash", TEXT, "A hash of the text without navigation and footer, or else without what its section shares."),
    ("menu_text", TEXT, "The distinct lines of the text that are in navigation or a footer; null if none is marked."),
    ("anchor_ids", TEXTS, "The ids and anchor names that a fragment can point to, also those in inline scripts."),
    ("images_without_alt", TEXTS, "One URL for each img element that has no alt; of a data: URL, only its start."),
    (
        "scripts",
        TEXT,
        "`needed` if it is empty without its scripts and was not rendered; else `read_fragment`, `some` or `none`.",
    ),
    ("script_errors", TEXTS, "The uncaught errors of a rendered page's scripts; null if it was not rendered."),
    ("links_without_text", TEXTS, "The targets of the visible links that have no text, alt, title or ARIA label."),
    ("json_ld_errors", TEXTS, "What is wrong with each JSON-LD script that is no valid JSON; 100 at most."),
    ("app_links", APP_LINKS, "The links that open another program, such as mailto: and tel:; 1,000 at most."),
    ("meta_csp", TEXT, "The Content-Security-Policy that meta tags in the head give."),
    (
        "parse_key",
        TEXT,
        "A hash of the version, settings and headers that it was read by. A recrawl copies on a match.",
    ),
    ("fields", TEXTS_MAP, "For each `--select` name, the texts or attribute values of the matches."),
    ("selectors", TEXT_MAP, "For each name in `fields`, its selector."),
    ("cookie_names", TEXTS, "Under `--census`, the names of the cookies that the answer set."),
    ("technologies", TECHNOLOGIES, "Under `--census`, what an HTML page runs on. See the view `technologies`."),
    ("third_parties", THIRD_PARTIES, "Under `--census`, the other domains that it loads from."),
    ("placeholder", TEXT, "Under `--census`, `parked` or `bot_check` if the page is no more than that."),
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
    "one distinct body of a good page, PDF, Markdown or text file that `--content` has read",
    ("content_hash", TEXT, "The key into `bodies`."),
    ("main_text", TEXT, "The text without menus, footers and the like."),
    (
        "markdown",
        TEXT,
        "The same with its headings, lists, tables, code and links. See also `page_contents`.",
    ),
    ("author", TEXT, "Who the page says wrote it."),
    ("published_at", TIME, "When the page says that it was published."),
    ("items", ITEMS, "Its structured data. The view `structured_data` has a row for each."),
    ("error", TEXT, "Why the body could not be read."),
    ("base_url", TEXT, "The URL at which it was read, and against which the files' links are resolved."),
    (
        "relative_urls",
        TEXTS_MAP,
        "The relative URLs in `markdown` and in each item, for the views to resolve.",
    ),
    ("title", TEXT, "A file's title. An HTML page has its own in `pages`."),
    ("lang", TEXT, "A file's language, likewise."),
    ("version", TEXT, "The version of linklake that read it. Another's `extract --content` reads it again."),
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
    ("text", TEXT, "The link's text, trimmed; else its image's alt. For hreflang in a sitemap, the entry's URL."),
    ("rel", TEXT, "The rel attribute, in lower case. For a refresh that is no redirect, `noscript` or `late`."),
    ("nofollow", FLAG, "Whether rel, a robots meta tag or X-Robots-Tag says nofollow."),
    (
        "region",
        TEXT,
        "The nearest `nav`, `header`, `footer` or `aside` around it, by tag or role; else `main`.",
    ),
    ("lastmod", TIME, "The time that a sitemap or feed gives for the target."),
    ("tag", TEXT, "The element that holds it; `css`, `pdf`, `markdown` or `sitemap` in such a file; else null."),
    ("hreflang", TEXT, "The element's hreflang, as written."),
    ("alt", TEXT, "The element's alt; null if it has none."),
    ("internal", FLAG, "Whether source and target are on one host, with or without www."),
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
    (
        "via",
        TEXT,
        "`seed`, or the kind of the link from the parent; `logout` for a link whose text says so; `duplicate` for "
        "a second spelling of a URL, which no comparison counts; `file` for a page that `check` found in a folder.",
    ),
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
        "`page`, `robots`, `render`, `soft_404`, `tdmrep`, `census`, `redirect` or `cookies` (to send a cookie back), "
        "`probe` (during an outage) or `control` (to tell whether the site turns the crawler away).",
    ),
    ("started_at", TIME, "When it began."),
    ("elapsed_ms", REAL, "How long it took."),
    ("status", INT, "The HTTP status; null if no answer came."),
    ("pause", REAL, "The seconds that had to pass since the host's reply before."),
    ("error", TEXT, "What went wrong, as in `pages`."),
    ("address", TEXT, "The IP address that it went to; null behind a proxy."),
    ("ipv6", FLAG, "Whether the host has an IPv6 address; null behind a proxy."),
    ("tls_version", TEXT, "Such as `TLSv1.3`."),
    ("cert_issuer", TEXT, "The organization that issued the certificate, also a bad one; else its common name."),
    ("cert_expires_at", TIME, "When that certificate ends."),
)
SITE_FILES = table(
    "site_files",
    "a site's robots.txt that a crawl obeyed, or another well-known file that it asked for",
    CRAWL_ID,
    ("site", TEXT, "The origin."),
    HOST,
    ("name", TEXT, "`robots.txt`, `llms.txt`, `security.txt`, `ads.txt`, `tdmrep.json` or `sitemap.xml`."),
    ("fetched_at", TIME, "When it was requested, which for robots.txt may be before the crawl."),
    ("status", INT, "The HTTP status, after redirects; null if no answer came."),
    (
        "found",
        FLAG,
        "Whether the site has the file, and not just a page at its path; null if the answer does not tell.",
    ),
    ("text", TEXT, "The first MiB of a file that was found; null for a sitemap."),
    ("agents", TEXT_MAP, "Of robots.txt, each known agent's access. See `agent_access`."),
    ("named_agents", TEXTS, "Those of them that it names."),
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
    ("full_interval", REAL, "Its own seconds between full crawls, under `--min-interval` or `--max-interval`."),
    ("next_feed_crawl", TIME, "When its next feed crawl is due."),
    ("visited_at", TIME, "When monitor last visited it, crawled it in full, or had to stop crawling it."),
    ("redirects_to", TEXT, "The other site to which monitor found that its start page leads."),
    ("error", TEXT, "Why its start page could not be fetched, or monitor could not see it."),
    ("failing_since", TIME, "Since when monitor's tries have failed."),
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
PRUNED_HOSTS = table(
    "pruned_hosts",
    "a host that a pruned crawl requested or linked to, so that `domains` stays as it was",
    HOST,
    DOMAIN,
    ("first_seen", TIME, "When such a crawl first fetched a page on it, or one that links to it."),
    ("last_seen", TIME, "When one last did."),
    ("first_seen_on", TEXT, "The first of those pages."),
)
# The columns of `pages` by which two versions are compared.
COMPARED = (
    "status", "error", "redirect_url", "content_type", "kind", "size", "content_hash", "title", "description", "h1",
    "canonical_url", "noindex", "text_hash", "main_hash", "menu_text", "fields", "selectors", "app_links",
)  # fmt: skip
HISTORY_ENTRIES = table(
    "history_entries",
    "a row of `page_history` or `link_history`, or a crawl that they have taken in",
    ("entry", TEXT, "`page`, `link` or `crawl`. A page's other columns are as in `pages`, when it was last seen."),
    ("url", TEXT, "The page."),
    ("first_crawl", INT, "The first crawl that saw it."),
    ("last_crawl", INT, "The last one; null for a link that its page still has."),
    ("first_seen", TIME, "When the first fetched the page; for a crawl, when it began."),
    ("last_seen", TIME, "When the last did."),
    ("is_current", FLAG, "Whether no later answer has replaced it."),
    ("edits", EDITS, "The first 20 edits since the version before."),
    ("target_url", TEXT, "A link's target."),
    ("text", TEXT, "A link's text."),
    ("in_menu", FLAG, "Whether a link is only outside the region `main`."),
    ("declared_type", TEXT, "The page's Content-Type."),
    ("answer_hash", TEXT, "A hash of its status, its body and the headers that are read."),
    *(column for column in PAGES.columns if column.name in COMPARED),
)
PRUNED_TEXTS = table(
    "pruned_texts",
    "the text of a body that was pruned, and that `page_history` shows",
    ("content_hash", TEXT, "The body's hash."),
    ("text", TEXT, "As in `bodies`."),
)
OUTBOX = table(
    "outbox",
    "a message of `--notify` that has not reached every recipient",
    ("created_at", TIME, "When its run began."),
    ("title", TEXT, "Its title."),
    ("body", TEXT, "Its text."),
    ("delivered_to", TEXTS, "A salted hash of each recipient that has it."),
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

RANKS = (PAGE_RANKS, HOST_RANKS, DOMAIN_RANKS)
SNAPSHOTS = (SITES, FEEDS, SITE_LINKS, FULL_CRAWLS, PRUNED_HOSTS, HISTORY_ENTRIES, PRUNED_TEXTS, OUTBOX, *RANKS)
BY_BODY = ("bodies", "contents")  # these hold each content_hash once, and outlast the crawl that stored it
PAGE_COLUMNS = {"pages": "url", "links": "source_url", "records": "url"}  # the page that a row belongs to
TABLES = {
    table.name: table
    for table in (CRAWLS, PAGES, BODIES, LINKS, URLS, REQUESTS, SITE_FILES, RECORDS, CONTENTS, *SNAPSHOTS)
}
LIVE_TABLES = {
    table.name: table
    for table in (CRAWLS, PAGE_PARTS, BODIES, LINKS, REQUESTS, SITE_FILES, RECORDS, CONTENTS, URL_LOG, AHEAD_LOG)
}
