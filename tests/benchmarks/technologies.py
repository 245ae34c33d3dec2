"""Whether we find what a page's generator tags name once they are taken out, on WCXB's pages.

Found: of the technologies that the tags name and that we have rules for, the share that we find.
Right: on pages whose tags name or imply a platform, the share of the platforms we find that they name or imply.
A site has one platform, so another is taken for a mistake. The tag of what runs on a platform, as WooCommerce on
WordPress, is often switched off, so its absence proves nothing;
"confirmed" covers every technology that writes a tag, counts such finds as mistakes, and is a lower bound.
"""

import json
import lzma
import sys
import time
from collections import Counter
from statistics import fmean, median

import turbohtml
from wcxb import FILE

from linklake.fingerprints.page import read_page
from linklake.fingerprints.signs import find_technologies
from linklake.fingerprints.technologies import read_rules
from linklake.parse.text import text_of
from linklake.parse.tree import Tree

PLATFORMS = ("content system", "site builder", "shop", "site generator", "documentation", "forum")


def share(name, hits, misses):
    total = hits + misses.total()
    return f"{name} {hits / max(total, 1):.1%} ({hits} of {total})"


def without_generators(html):
    document = turbohtml.parse(html)
    tags = document.select("meta[name=generator i]")
    generators = [content for tag in tags if (content := (tag.attr("content") or "").strip())]
    for tag in tags:
        tag.extract()
    return generators, document.html if tags else html


def scores(pages):
    """Each page is what its tags name, what they name or imply, and what we find."""
    rules = read_rules(None)
    platforms = {name for name, category in rules.categories.items() if category in PLATFORMS}
    platforms -= {name for name in platforms if platforms.intersection(rules.implies.get(name, ()))}
    writers = {sign.technology for signs in rules.signs["generator"].values() for sign in signs}
    comparisons = {
        "found": [(named, found) for named, _, found in pages],
        "found, of platforms": [(named & platforms, found) for named, _, found in pages],
        "right": [(found & platforms, true) for _, true, found in pages if true & platforms],
        "confirmed": [(found & writers, true) for _, true, found in pages],
    }
    for name, pairs in comparisons.items():
        misses = Counter(miss for asked, answers in pairs for miss in sorted(asked - answers))
        yield f"    {share(name, sum(len(asked & answers) for asked, answers in pairs), misses)}; not: {dict(misses)}"


def measure_file(file):
    rules, whole, stripped, unknown, costs, placeholders = read_rules(None), [], [], Counter(), [], []
    with lzma.open(file) as lines:
        for page in map(json.loads, lines):
            generators, html = without_generators(page["html"])
            tree = Tree(html)
            text, start = text_of(tree.body), time.process_time()
            read = read_page(page["url"] or "http://page.test/", {}, [], 200, tree, text, None)
            costs.append(1000 * (time.process_time() - start))
            placeholders += [f"{page['id']} {read['placeholder']}"] if read["placeholder"] else []
            rows = find_technologies({"generator": generators}, rules)
            unknown.update(tag.split()[0] for tag in generators if not find_technologies({"generator": [tag]}, rules))
            if rows:
                named = {row["technology"] for row in rows if row["evidence"].startswith("generator")}
                true, found = ({row["technology"] for row in some} for some in (rows, read["technologies"]))
                (whole if tree.scripts else stripped).append((named, true, found))
    yield f"  all {len(whole + stripped)} pages with a known generator:"
    yield from scores(whole + stripped)
    yield f"  the {len(whole)} of them whose scripts WCXB has kept:"
    yield from scores(whole)
    yield f"  {unknown.total()} tags of {len(unknown)} generators have no rule: {dict(unknown.most_common(10))}"
    yield f"  placeholders among {len(costs)} pages: {placeholders}"
    yield f"  processor ms a page: mean {fmean(costs):.1f}, median {median(costs):.1f}, most {max(costs):.0f}"


def measure(folder=None):
    if not FILE.exists():
        sys.exit(f"This benchmark needs WCXB's pages in {FILE}; docs/content.md gives the format.")
    for name, file in (("Read", FILE), ("Other", FILE.with_name("more-pages.jsonl.xz"))):
        yield f"{name} pages:"
        yield from measure_file(file)


if __name__ == "__main__":
    print(*measure(), sep="\n")
