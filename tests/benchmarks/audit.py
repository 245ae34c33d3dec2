"""The audit's views on 20,000 made-up pages with 2 million links, and near duplicates against exact Jaccard."""

import itertools
import os
import time
from collections import Counter, defaultdict

import duckdb
import numpy as np
import pyarrow as pa
from manuals import serving
from stopwatch import crawl

from linklake.analysis.connection import open_catalog
from linklake.lake import parquet
from linklake.lake.layout import Lake
from linklake.lake.schema import BODIES, LINKS, PAGES, URLS
from support.written import write_lake

SIZE, LINKS_EACH, WORDS = 20_000, 100, 1_000
VIEWS = ("audit", "audit_rules", "near_duplicates", "folders")


def measure(folder):
    lake = made_up_lake(folder / "made-up")
    yield f"{SIZE:,} pages of {WORDS:,} words, {SIZE * LINKS_EACH:,} links; processor time (wall time)"
    for view in VIEWS:
        os.environ["XDG_CACHE_HOME"] = str(folder / view)
        (rows, first), (_, again) = ask(open_catalog(lake), view), ask(open_catalog(lake), view)
        yield f"  {view}, {rows:,} rows: at first {first}, on the next connection {again}"
    with serving(folder, copies=1) as seeds:
        _, real = crawl(folder, seeds, "--delay", 0)
    yield from accuracy(Lake(real.path))


def ask(catalog, view):
    processor, wall = time.process_time(), time.monotonic()
    rows = len(catalog.query(f"from {view}").to_arrow_table())
    return rows, f"{time.process_time() - processor:.2f} s ({time.monotonic() - wall:.2f} s)"


def made_up_lake(path):
    """One page in fifty is missing and one redirects, and one in ten is nearly another. Thirty links are a menu."""
    path.mkdir()
    lake, home = write_lake(path), "https://www.example.com/"
    database = duckdb.connect()
    database.execute(f"""
        create macro address(n) as '{home}section-' || n % 20 || '/part-' || n % 200 || '/article-' || n || '.html';
        create table pages as
        select 1 as crawl_id, address(n) as url, 'www.example.com' as host, least(n, 3) as depth, 0 as hops,
            if(n = 0, null, address(0)) as parent_url,
            case n % 50 when 48 then 404 when 49 then 301 else 200 end as status,
            if(status = 301, address(n - 2), null) as redirect_url, 'html' as kind, 50.0::double as elapsed_ms,
            md5(n::varchar) as content_hash, content_hash as text_hash, content_hash as main_hash, false as noindex,
            'Article ' || n % 19000 as title, if(n % 9 > 0, 'On ' || n, null) as description, title as h1,
            [{{'level': 1 + i % 3 * if(n % 7 = 0, 2, 1), 'text': 'Heading ' || i}} for i in range(12)] as headings,
            url as canonical_url, 'en' as declared_lang, 'en' as lang, {WORDS} as word_count,
            ['part-' || i for i in range(30)] as anchor_ids, 'Menu 1' || chr(10) || 'Menu 2' as menu_text
        from range({SIZE}) as numbers(n);
        create view links as
        select 1 as crawl_id, address(n // {LINKS_EACH}) as source_url, n % {LINKS_EACH} as position,
            address(if(position < 30, position, hash(n) % {SIZE})) as target_url, 'a' as kind, 'a' as tag,
            if(position >= 80, 'part-' || if(n % 997 = 0, 99, n % 30), null) as fragment, 'link ' || n % 5000 as text,
            false as nofollow, 'main' as region, true as internal,
            'www.example.com' as source_host, source_host as target_host
        from range({SIZE * LINKS_EACH}) as numbers(n);
        create view urls as select crawl_id, url, host, depth, parent_url, 'a' as via, 'fetched' as state from pages;
    """)
    for table in (PAGES, LINKS, URLS):
        parquet.write(lake.table_file(table.name, 1), table, database.sql(f"from {table.name}").arrow(20_000))
    hashes = [key for (key,) in database.sql("select content_hash from pages").fetchall()]
    rows = (
        {"content_hash": [key], "body": [text.encode()], "text": [text]}
        for key, text in zip(hashes, texts(), strict=False)
    )
    parquet.write(lake.table_file("bodies", 1), BODIES, map(pa.table, rows))
    return lake


def texts():
    random = np.random.default_rng(0)
    vocabulary = np.array(
        ["".join(map(chr, random.integers(97, 123, size))) for size in random.integers(2, 11, 20_000)]
    )
    menu, words = [f"Menu {n}" for n in range(30)], None
    for number in itertools.count():
        fresh = vocabulary[random.zipf(1.2, WORDS) % len(vocabulary)].tolist()
        words = fresh[:20] + words[20:] if number % 10 == 1 else fresh
        yield "\n".join(menu + [" ".join(words[start : start + 20]) for start in range(0, WORDS, 20)])


def accuracy(lake):
    """Over distinct texts, since equal ones are trivial. The exact side has its own, plainer rule for menus."""
    catalog = open_catalog(lake)
    pages = catalog.execute("""
        select min(url), arg_min(host, url), arg_min(text, url), arg_min(menu_text, url), arg_min(group_id, url)
        from pages join bodies using (content_hash) left join near_duplicates using (url)
        where kind = 'html' and status = 200 and text_hash is not null
        group by text_hash
    """).fetchall()
    similarity = exact_similarities(pages)
    near = {pair for pair, value in similarity.items() if value >= 0.8}
    groups = defaultdict(list)
    for number, (*_, group) in enumerate(pages):
        groups[group].append(number)
    found = {pair for group, some in groups.items() if group for pair in itertools.combinations(some, 2)}
    yield f"{len(pages):,} distinct texts of the real sites, {len(near)} pairs at 0.8 or more"
    for unit, truth, ours in (("pages", set().union(*near), set().union(*found)), ("pairs", near, found)):
        both = len(truth & ours)
        precision, recall = both / len(ours), both / len(truth)
        yield f"  {unit}: precision {precision:.3f} of {len(ours)}, recall {recall:.3f} of {len(truth)}"
    yield f"  the least similar pair in one group: {min(similarity.get(pair, 0) for pair in found):.2f}"


def exact_similarities(pages):
    from scipy import sparse

    sizes = Counter(host for _, host, *_ in pages)
    shared = Counter((host, line) for _, host, text, *_ in pages for line in set(text.split("\n")))
    numbers, rows = {}, []
    for _, host, text, menu, _ in pages:
        marked = set((menu or "").split("\n"))
        lines = (line for line in text.split("\n") if line not in marked and 2 * shared[host, line] <= sizes[host])
        words = " ".join(lines).lower().split()
        shingles = zip(*(words[start:] for start in range(5)), strict=False)
        rows.append([numbers.setdefault(shingle, len(numbers)) for shingle in set(map(hash, shingles))])
    lengths = np.array(list(map(len, rows)))
    matrix = sparse.csr_array((np.ones(lengths.sum()), list(itertools.chain(*rows)), np.cumsum([0, *lengths])))
    common = sparse.triu(matrix @ matrix.T, 1).tocoo()
    values = common.data / (lengths[common.row] + lengths[common.col] - common.data)
    return {
        (a, b): v for a, b, v in zip(common.row.tolist(), common.col.tolist(), values.tolist(), strict=True) if v > 0.3
    }
