"""Scrapy, tuned: plain lxml, each URL resolved and queued once, 64 requests at once, no cookies.

Usage: scrapy_peer.py OUT.jsonl SEED...
"""

import sys
from urllib.parse import urljoin

import scrapy
from scrapy.crawler import CrawlerProcess
from scrapy.http import HtmlResponse


class Tuned(scrapy.Spider):
    name = "tuned"

    def __init__(self, seeds):
        super().__init__(start_urls=seeds)
        self.seen, self.scope = set(seeds), tuple(seeds)

    def parse(self, response):
        if not isinstance(response, HtmlResponse):
            return
        root = response.selector.root
        hrefs = [href.partition("#")[0] for href in root.xpath("//a/@href", smart_strings=False)]
        resolved = {href: urljoin(response.url, href) for href in set(hrefs)}
        links = [resolved[href] for href in hrefs]
        yield {"url": response.url, "title": root.findtext(".//title"), "html": response.text, "links": links}
        for url in resolved.values():
            if url not in self.seen and url.startswith(self.scope):
                self.seen.add(url)
                yield scrapy.HttpRequest(url, dont_filter=True)


if __name__ == "__main__":
    process = CrawlerProcess({
        "FEEDS": {sys.argv[1]: {"format": "jsonlines", "encoding": "utf-8"}},
        "CONCURRENT_REQUESTS": 64,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 64,
        "DOWNLOAD_DELAY": 0,
        "COOKIES_ENABLED": False,
        "ROBOTSTXT_OBEY": True,
        "TELNETCONSOLE_ENABLED": False,
        "LOG_LEVEL": "ERROR",
    })  # fmt: skip
    process.crawl(Tuned, sys.argv[2:])
    process.start()
