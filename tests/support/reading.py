from linklake.parse.html import read_html
from linklake.settings import Settings


def read(html, url="http://a.test/dir/page?q", headers=(), **settings):
    body = html.encode() if isinstance(html, str) else html
    return read_html(url, {"content-type": "text/html"} | dict(headers), body, Settings(**settings))


def targets(html, **options):
    return [link.target_url.removeprefix("http://a.test") for link in read(html, **options).links]
