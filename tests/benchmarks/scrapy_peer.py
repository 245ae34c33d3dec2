"""Scrapy, tuned: plain lxml, each URL resolved and queued once, 64 requests at once, no cookies.

With --broad it follows links to any host, and is set up for many hosts, with one request to each at a time.
"""

import argparse
from urllib.parse import urljoin

import scrapy
from scrapy.crawler import CrawlerProcess
from scrapy.http import HtmlResponse


class Tuned(scrapy.Spider):
    name = "tuned"

    def __init__(self, seeds, scope):
        super().__init__(start_urls=seeds)
        self.seen, self.scope = set(seeds), scope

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
                yield scrapy.Request(url, dont_filter=True)


def broad_settings(delay, timeout):
    return {
        "SCHEDULER_PRIORITY_QUEUE": "scrapy.pqueues.DownloaderAwarePriorityQueue",
        "SCHEDULER_MEMORY_QUEUE": "scrapy.squeues.FifoMemoryQueue",
        "DEPTH_PRIORITY": 1,
        "CONCURRENT_REQUESTS": 512,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 1,
        "REACTOR_THREADPOOL_MAXSIZE": 20,
        "DOWNLOAD_DELAY": delay,
        "RANDOMIZE_DOWNLOAD_DELAY": False,
        "DOWNLOAD_TIMEOUT": timeout,
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out")
    parser.add_argument("seeds", nargs="+")
    parser.add_argument("--broad", nargs=2, type=float, metavar=("DELAY", "TIMEOUT"))
    parser.add_argument("--seeds-only", action="store_true", help="read the links, but follow none")
    options = parser.parse_args()
    process = CrawlerProcess({
        "FEEDS": {options.out: {"format": "jsonlines", "encoding": "utf-8"}},
        "CONCURRENT_REQUESTS": 64,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 64,
        "DOWNLOAD_DELAY": 0,
        "COOKIES_ENABLED": False,
        "ROBOTSTXT_OBEY": True,
        "TELNETCONSOLE_ENABLED": False,
        "LOG_LEVEL": "ERROR",
        **(broad_settings(*options.broad) if options.broad else {}),
    })  # fmt: skip
    scope = () if options.seeds_only else "http://" if options.broad else tuple(options.seeds)
    process.crawl(Tuned, options.seeds, scope)
    process.start()
