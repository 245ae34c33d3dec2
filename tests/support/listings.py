"""Sitemaps and feeds for test sites."""

from support.web import Reply, plain

FEED_TAG = '<link rel="alternate" type="application/rss+xml" href="{}">'


def urlset(*entries, root="urlset", tag="url"):
    """An entry is a URL, or a URL and its lastmod."""
    pairs = (entry if isinstance(entry, tuple) else (entry, "") for entry in entries)
    items = "".join(f"<{tag}><loc>{url}</loc><lastmod>{time}</lastmod></{tag}>" for url, time in pairs)
    return f'<?xml version="1.0"?>\n<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{items}</{root}>'


def sitemap(*entries, **options):
    return plain(urlset(*entries, **options), media_type="application/xml")


def rss(*paths):
    """The first entry is from 1 March 2020, the next from a day later, and so on."""
    items = "".join(
        f"<item><title>on {path}</title><link>{path}</link><pubDate>{day} Mar 2020 12:00:00 GMT</pubDate></item>"
        for day, path in enumerate(paths, 1)
    )
    xml = f'<rss version="2.0"><channel><title>News</title>{items}</channel></rss>'
    return plain(xml, media_type="application/rss+xml")


def cached(reply, validator="ETag", value='"v1"', **news):
    """A route that answers 304, with the headers in `news`, to the right condition."""
    condition = {"ETag": "if-none-match", "Last-Modified": "if-modified-since"}[validator]
    full = Reply(reply.body, reply.status, reply.headers | {validator: value})
    return lambda hit: Reply("", 304, news) if hit.headers.get(condition) == value else full
