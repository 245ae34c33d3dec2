"""PDFs, Markdown and plain text as documents."""

import pytest

import linklake
from linklake.parse.content import read_content
from linklake.parse.files import describe_file, file_kind, read_file
from linklake.parse.tree import Tree
from support.forking import forked_workers
from support.pdfs import pdf
from support.web import page, plain

URL = "http://a.test/files/a"
REPORT = [
    ("Tides of the year", 20, 750),
    ("The river rises in spring, and the well-known ferry keeps to the east-", 10, 720),
    ("ern bank until it falls again. Everyone who sails from this well-", 10, 708),
    ("known harbour should read the table.", 10, 696),
    ("A second paragraph has <b> and *stars*.", 10, 670),
    ("• Oars", 10, 658),
    ("the table", 10, 630, "../gone"),
]
WHOLE = pdf(REPORT, [("Page two.", 10, 700)], title="Gezeiten über Land")
BAD = {
    "torn": WHOLE[: len(WHOLE) // 2],
    "encrypted": pdf(REPORT, encrypted=True),
    "scanned": pdf([("", 10, 700, "/from-scan")]),
}


def read(kind, body):
    file = read_file(kind, URL, {}, body if isinstance(body, bytes) else body.encode(), truncated=False)
    tree = Tree(file.html)
    return read_content(URL, tree, whole=True)._asdict() | describe_file(tree) | {"error": file.error}


def test_a_pdf_has_its_headings_paragraphs_words_and_links():
    found = read("pdf", WHOLE)
    assert found["markdown"].split("\n\n") == [
        "# Tides of the year",
        "The river rises in spring, and the well-known ferry keeps to the eastern bank until it falls again. "
        "Everyone who sails from this well-known harbour should read the table.",
        r"A second paragraph has \<b> and \*stars\*.",
        "- Oars",
        "[the table](http://a.test/gone)",
        "Page two.",
    ]
    assert [found[name] for name in ("title", "lang", "author", "error")] == [
        "Gezeiten über Land",
        "en",
        "Ana Ruiz",
        None,
    ]


@pytest.mark.parametrize("title", ["", "Microsoft Word - tides.docx"])
def test_a_pdf_without_a_title_has_its_heading(title):
    assert read("pdf", pdf(REPORT, title=title))["title"] == "Tides of the year"


def test_a_url_in_a_pdfs_text_is_a_link_unless_it_may_go_on_in_the_next_line():
    lines = [("See (http://b.test/a). Or http://b.test/long/", 10, 700), ("path, or http://b.test/c", 10, 688)]
    tree = Tree(read_file("pdf", URL, {}, pdf(lines), truncated=False).html)
    assert [link.attr("href") for link in tree.tags("a")] == ["http://b.test/a", "http://b.test/c"]


@pytest.mark.parametrize(
    ("pages", "markdown"),
    [
        ([["It holds 10^6^ or 10^-12^ of 2024."]], "It holds 10^6 or 10^-12 of 2024."),
        ([["It is divi-"], ["ded and goes"], ["on."], ["or not"]], "It is divided and goes on.\n\nor not"),
        ([["In pre-", "and post-war years"]], "In pre- and post-war years"),
        ([["(http://b.test/(a))."]], "([http://b.test/(a)](http://b.test/%28a%29))."),
    ],
)
def test_a_pdfs_words_stay_whole_and_apart(pages, markdown):
    body = pdf(*([(line, 10, 700 - 12 * n) for n, line in enumerate(lines)] for lines in pages))
    assert read("pdf", body)["markdown"] == markdown


@pytest.mark.parametrize(
    ("written", "text"),
    [
        ("A List<String>, a <title> and <b>more</b>", "A List<String>, a <title> and more"),
        ("See[^1]\n\n[^1]: Ibid", "See[^1]\n[^1]: Ibid"),
        ("`<meta charset=koi8-r>` für", "<meta charset=koi8-r> für"),
        ('+++\ntitle = "T"\n+++\nText', "Text"),
        ("--- \n# note\ntitle: >\n  T\n---\nText", "Text"),
    ],
)
def test_markdown_loses_no_word_and_gains_none(written, text):
    found = read("markdown", written)
    assert (found["main_text"], found["title"]) == (text, "T" if text == "Text" else None)


@pytest.mark.parametrize(
    ("error", "body"), [*BAD.items(), ("torn", b""), ("torn", b"%PDF-1.4 nothing %%EOF"), ("torn", WHOLE[:-7])], ids=len
)
def test_a_pdf_that_cannot_be_read_says_why(error, body):
    found = read("pdf", body)
    assert (found["error"].partition(":")[0], found["main_text"]) == (error, "")


@pytest.mark.parametrize(("encoding", "quoted"), [("utf-8", "koi8-r"), ("cp1252", "utf-8"), ("utf-16", "utf-8")])
def test_a_meta_tag_in_plain_text_does_not_set_its_encoding(encoding, quoted):
    text = f'<?xml version="1.0" encoding="{quoted}"?> Für Grüße aus Köln müssen Sie <META charset={quoted}> schreiben.'
    assert read("text", text.encode(encoding))["main_text"] == text


def test_plain_text_stays_as_it_is():
    assert read("text", "a <b>\r\n\r\n  *c*\n")["main_text"] == "a <b>\n\n  *c*"


def test_markdown_keeps_its_structure_and_gives_its_front_matter():
    found = read("markdown", '---\ntitle: "A <b>"\nauthor: Bo Li\n---\nUse\n===\n* [x](b.md)\n\n```py\n y\n```\n')
    assert found["markdown"] == "# Use\n\n- [x](http://a.test/files/b.md)\n\n```py\n y\n```"
    assert (found["title"], found["author"]) == ("A <b>", "Bo Li")


@pytest.mark.parametrize(
    ("path", "media_type", "body", "kind"),
    [
        ("a", "", b"%PDF-1.4", "pdf"),
        ("a.PDF?v=1", "application/octet-stream", b"\n%PDF-1.4", "pdf"),
        ("a.md", "text/plain", b"# A", "markdown"),
        ("a", "text/plain", "A".encode("utf-16"), "text"),
        ("a", "text/plain", b"PK\x03\x04\0", None),
        ("a.pdf", "text/html", b"<p>Log in", None),
        ("a.txt", "image/png", b"A", None),
        ("a", "", b"A", None),
    ],
)
def test_kinds(path, media_type, body, kind):
    assert file_kind(f"http://a.test/{path}", media_type, body) == kind


@pytest.mark.slow
def test_linked_files_become_documents_and_change_no_page(web, lake):
    files = {f"/{name}.pdf": plain(body, 200, "application/pdf") for name, body in (BAD | {"whole": WHOLE}).items()}
    files |= {
        "/a.txt": plain("Notes\nhttp://a.test/not-a-sitemap"),
        "/a.md": plain("# Use\n[x](lost)", 200, "text/markdown"),
    }
    site = web.site({"/": page(*files), **files})
    lake.crawl(site, store=["application/pdf", "text/*"])
    assert lake.column("select url from documents") == [site.url]

    with forked_workers():
        linklake.extract(lake=lake.path, workers=1, content=True)
    extracted = lake.by_url("documents")
    lake.crawl(site)
    lake.crawl(site, content=True, sitemaps=True)
    assert lake.by_url("documents") == extracted
    assert {url: (row["title"], row["error"] and row["error"].partition(":")[0]) for url, row in extracted.items()} == {
        site.url: ("t", None),
        site / "whole.pdf": ("Gezeiten über Land", None),
        site / "a.txt": (None, None),
        site / "a.md": ("Use", None),
        **{site / f"{error}.pdf": (None, error) for error in BAD},
    }
    assert lake.sql(
        "select source_url, target_url, text from broken_links where source_url like '%.%df' or text = 'x' order by 1"
    ) == [
        (site / "a.md", site / "lost", "x"),
        (site / "scanned.pdf", site / "from-scan", None),
        (site / "whole.pdf", site / "gone", "the table"),
    ]
    assert lake.column("select url from changes where change = 'changed'") == []


def test_a_crawl_reads_a_pdf_and_follows_its_links(web, lake):
    site = web.site({"/": page("/a.pdf", "/big.pdf"), "/a.pdf": plain(WHOLE, 200, "application/octet-stream")})
    site["/big.pdf"] = plain(WHOLE + b" " * 9000, 200, "application/pdf")
    lake.crawl(site, content=True, max_size=8000)
    documents = lake.by_url("documents")
    assert documents[site / "a.pdf"]["main_text"].startswith("Tides of the year\nThe river")
    assert documents[site / "big.pdf"]["error"].startswith("torn")
    assert lake.sql("select source_url, target_url from broken_links") == [(site / "a.pdf", site / "gone")]


def test_page_numbers_and_running_heads_are_left_out_and_other_numbers_stay():
    totals = (45, 12, 70)
    pages = [
        [("Ferry report", 10, 780), ("Tickets were sold.", 10, 700), (f"Total {total}", 10, 688), (f"{n} of 3", 10, 30)]
        for n, total in enumerate(totals, 1)
    ]
    file = read_file("pdf", URL, {}, pdf(*pages), truncated=False)
    lines = [node.text for node in Tree(file.html).tags("p")]
    assert lines == ["Ferry report", *(f"Tickets were sold. Total {total}" for total in totals)]
