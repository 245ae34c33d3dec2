"""What scraping adds to a crawl."""

import time

from linklake.crawling.progress import Progress
from linklake.crawling.rows.extraction import _extract
from linklake.fetch.answers import Answers, write_answers
from linklake.fetch.http.client import Reply
from linklake.frontier.request import CrawlRequest
from linklake.lake import parquet
from linklake.lake.layout import Lake
from linklake.parse import tree
from linklake.settings import Settings


class NoLimits:
    def parse(self, size, parser):
        return parser()


def test_content_reads_the_tree_that_the_links_came_from(tmp_path, monkeypatch):
    parsed, parse = [], tree._parse
    monkeypatch.setattr(tree, "_parse", lambda html: parsed.append(html) or parse(html))
    body = b"<main itemscope><h1>Tides</h1><p>See <a itemprop=url href=moon>the moon</a>.</p></main>"
    request = CrawlRequest(**dict.fromkeys(CrawlRequest._fields) | {"url": "http://a.test/", "host": "a.test"})
    reply = Reply(status=200, headers={"content-type": "text/html"}, body=body)
    write_answers(file := tmp_path / "1.answers", Answers([(request, reply)], []))
    part = _extract(file, Lake(tmp_path / "lake"), 1, Settings(content=True), NoLimits())
    (row,) = next(parquet.read(next(path for path in part.files if path.parent.name == "contents"))).to_pylist()
    assert ("[the moon](http://a.test/moon)" in row["markdown"], len(row["items"]), len(parsed)) == (True, 1, 1)


def slow(page):
    time.sleep(0.03)


def test_progress_moves_while_the_parsers_are_behind(web, lake, monkeypatch):
    seen, report = set(), Progress.report
    monkeypatch.setattr(Progress, "report", lambda self: seen.add(self.done) or report(self))
    lake.crawl(web.site().tree(241, fanout=240), extractor=slow)
    assert len({done for done in seen if 1 < done < 241}) >= 3
