import os

import pytest

from linklake.fetch.build_folder import BuildFolder
from linklake.fetch.http.client import HttpRequest, no_body
from linklake.urls.normalize import normalize
from support.builds import build

BASE = "https://a.test/docs/"
ODD_NAMES = [
    "a b.html",
    "é.html",
    "100%.html",
    "%41.html",
    "what?.html",
    "c#.html",
    "a\\b.html",
    "x\ny.html",
    "\udcff.html",
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    top = build(tmp_path_factory.mktemp("top"), {"secret.html": "secret", "outside/index.html": "secret"})
    names = ["index.html", "About.html", "guide/index.html", "both.html", "both/index.html", "bare/x.HTM", "v1.2.html"]
    links = {
        "out.html": ["../secret.html"],
        "out": ["../outside"],
        "dangling.html": ["gone"],
        "self.html": ["self.html"],
    }
    links |= {"latest": ["guide"], "copy.html": ["About.html"], "guide/up": [".."]}
    root = build(top / "site", dict.fromkeys(names + ODD_NAMES, "<p>0123456789") | links)
    os.mkfifo(root / "pipe.html")
    return BuildFolder(root, BASE)


@pytest.mark.parametrize(
    ("path", "outcome"),
    [
        ("", "index.html"),
        ("?page=2", "index.html"),
        ("About", "About.html"),
        ("%41bout.html", "About.html"),
        ("v1.2", "v1.2.html"),
        ("both", "both.html"),
        ("both/", "both/index.html"),
        ("latest/", "latest/index.html"),
        ("copy.html", "copy.html"),
        ("guide?a=1", f"{BASE}guide/?a=1"),
        ("guide//index.html", f"{BASE}guide/index.html"),
        ("guide/up/guide/up/About", f"{BASE}About"),
        ("about.html", "the letter case differs from About.html"),
        ("about", "the letter case differs from About.html"),
        ("Guide/", "the letter case differs from guide"),
        ("bare/", "the folder has no index.html"),
        ("out.html", "out.html is a symlink that leads out of the folder"),
        ("out/", "out is a symlink that leads out of the folder"),
        *((path, "no such file") for path in ("About/", "About.html/", "dangling.html", "self.html", "pipe.html")),
        *((path, "no such file") for path in ("..%2Fsecret.html", "%2E%2E/secret.html", "../secret.html", "%00")),
        ("%2Fetc%2Fpasswd", "no such file"),
        ("x" * 5000, "no such file"),
    ],
    ids=lambda value: value[:30],
)
def test_a_url_leads_to_a_file_a_redirect_or_a_problem(folder, path, outcome):
    assert [str(part) for part in folder.find(BASE + path) if part] == [outcome]


def test_only_urls_under_the_base_are_the_folders(folder):
    urls = [BASE, BASE[:-1], f"{BASE[:-1]}?a", f"{BASE[:-1]}2/", "https://a.test/", "https://b.a.test/docs/"]
    assert list(map(folder.covers, urls)) == [True, True, True, False, False, False]
    assert folder.find(BASE[:-1]).location == BASE


@pytest.mark.parametrize("form", ["http://a.test/docs/", "https://www.a.test/docs/", "http://www.a.test/docs/"])
def test_another_form_of_the_base_takes_one_redirect_to_it(folder, form):
    assert folder.covers(form)
    assert [folder.find(form + path).location for path in ("About?a", "guide")] == [f"{BASE}About?a", f"{BASE}guide/"]
    assert folder.find(f"{form}gone").problem == "no such file"
    assert BuildFolder(folder.root, form).find(BASE).location == form


def test_every_page_is_listed_and_its_url_leads_back_to_it(folder):
    pages = list(folder.pages())
    plain = ["index.html", "About.html", "guide/index.html", "both.html", "both/index.html", "bare/x.HTM", "v1.2.html"]
    assert sorted(map(str, pages)) == sorted([*plain, *ODD_NAMES, "copy.html"])
    urls = list(map(folder.url_of, pages))
    assert list(map(normalize, urls)) == urls
    assert [folder.find(url).file for url in urls] == pages


def test_a_body_is_read_only_if_it_is_wanted_and_up_to_the_limit(folder):
    whole, cut = (folder.answer(HttpRequest(BASE, size)) for size in (13, 12))
    assert (whole.status, whole.media_type, whole.body, whole.error) == (200, "text/html", b"<p>0123456789", None)
    assert (cut.body, cut.truncated) == (b"<p>012345678", True)
    assert folder.answer(HttpRequest(BASE, 100, no_body)).body is None
    assert folder.answer(HttpRequest(f"{BASE}out.html", 100)).status == 404
