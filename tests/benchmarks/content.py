"""How well main text, author and date match WCXB's answers, and what a page costs."""

import time
from statistics import fmean, median

import trafilatura
from wcxb import halves, word_f1, word_precision

from linklake.parse.content import read_content
from linklake.parse.content.overlap import words_of
from linklake.parse.structured_data import read_structured_data
from linklake.parse.tree import Tree


def timed(read, pages):
    results, costs = [], []
    for page in pages:
        start = time.process_time()
        results.append(read(page["url"] or "http://page.test/", page["html"]))
        costs.append(1000 * (time.process_time() - start))
    return results, f"processor ms a page: mean {fmean(costs):.0f}, median {median(costs):.0f}, most {max(costs):.0f}"


def scores(texts, pages):
    by_type = {"all": []}
    for text, page in sorted(zip(texts, pages, strict=True), key=lambda pair: pair[1]["type"]):
        for name in ("all", page["type"]):
            by_type.setdefault(name, []).append(word_f1(text, page["main_text"]))
    articles = [(text, page["main_text"]) for text, page in zip(texts, pages, strict=True) if page["type"] == "article"]
    by_type["precision on articles"] = [word_precision(*pair) for pair in articles]
    return ", ".join(f"{name} {fmean(values):.3f} ({len(values)})" for name, values in by_type.items())


def agreement(values, answers):
    """By their words, so that case and punctuation make no difference."""
    pairs = [(words_of(value or ""), words_of(answer or "")) for value, answer in zip(values, answers, strict=True)]
    labelled = [(value, answer) for value, answer in pairs if answer]
    right, missing = sum(value == answer for value, answer in labelled), sum(not value for value, _ in labelled)
    extra = sum(bool(value) for value, answer in pairs if not answer)
    return (
        f"of {len(labelled)} with an answer, {right} right, {len(labelled) - right - missing} different, "
        f"{missing} missing; given for {extra} of {len(pairs) - len(labelled)} without"
    )


def measure(folder=None):
    for name, pages in zip(("Fitted", "Held-out"), halves(), strict=True):
        contents, cost = timed(lambda url, html: read_content(url, Tree(html)), pages)
        yield f"{name} half, word F1: {scores([content.main_text for content in contents], pages)}; {cost}"
        texts, cost = timed(lambda _, html: trafilatura.extract(html, include_comments=False), pages)
        yield f"  trafilatura alone: {scores(texts, pages)}; {cost}"
        yield f"  author: {agreement([content.author for content in contents], [page['author'] for page in pages])}"
        days = [content.published_at and content.published_at.date().isoformat() for content in contents]
        yield f"  date: {agreement(days, [(page['published'] or '')[:10] for page in pages])}"
        items, cost = timed(lambda url, html: read_structured_data(url, Tree(html)), pages)
        yield f"  structured data: {sum(map(len, items))} items; {cost}"


if __name__ == "__main__":
    print(*measure(), sep="\n")
