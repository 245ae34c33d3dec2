"""What the markup tells of a page's scripts."""

import pytest

from linklake.parse.scripts import needs_scripts
from support.reading import read

SCRIPT = '<script src="/app.js"></script>'
MENUS = "<header><h1>Shop</h1><nav><a href=/>Home</a></nav></header><footer><p>All rights reserved.</p></footer>"
PROSE = f"<p>{'High water comes twice a day. ' * 10}</p>"


@pytest.mark.parametrize(
    "body",
    [
        "",
        "<div id=anything></div>",
        "<noscript><p>Bitte einschalten.</p><a href=/help>Hilfe</a><img src=/pixel></noscript><main></main>",
        "<div id=root><img src=/spinner.gif></div>",
        "<app-root>Einen Moment</app-root>",
        "<div class=splash><p>Wird geladen…</p></div>",
        "<p>Loading</p>",
        "<h1>Planner</h1><div id=app></div>",
        "<h1>Planner</h1><noscript>Turn on JavaScript.</noscript><div id=planner></div>",
        f"{MENUS}<main></main>",
        "<template><h1>Later</h1></template><my-app></my-app>",
        "<div id=main>Chargement en cours</div>",
        "<div id=root><p>Un attimo</p></div>",
        "<a href=#main>Skip to content</a><div id=main></div>",
        "<my-app><svg><circle r=3></circle></svg></my-app>",
        f"<div id=root></div><div role=dialog>{PROSE}<button>OK</button></div>",
    ],
)
def test_a_page_that_is_empty_without_its_scripts(body):
    assert read(f"<body>{body}{SCRIPT}").columns["scripts"] == "needed"
    assert needs_scripts(f"<body>{body}{SCRIPT}")
    assert read(f'<body>{body}<script type="application/ld+json">{{}}</script>').columns["scripts"] == "none"


@pytest.mark.parametrize(
    "body",
    [
        "<p>Thank you.</p>",
        "<h1>Contact</h1>",
        "<img src=/photo.jpg>",
        "<iframe src=/map></iframe>",
        "<form><input name=q></form>",
        "<a href=/a>More...</a>",
        "<div id=root><h1>About</h1><p>Us.</p></div>",
        f"{PROSE}<div id=app></div><noscript>Comments need JavaScript.</noscript>",
        f"{MENUS}<main><p>Closed today.</p></main>",
        "<header><h1>Only a header</h1></header>" + PROSE,
        "<h1>Loading a van</h1><p>Heavy things go first.</p>",
        "<p>潮汐表</p>",
        f"<div><header><h1>Tides</h1>{PROSE}</header></div><footer>2026</footer>",
        "<nav><h1>Contents</h1><a href=/a>One</a></nav>",
    ],
)
def test_a_short_page_with_a_script_is_not_empty(body):
    assert read(f"<body>{body}{SCRIPT}").columns["scripts"] == "some"
    assert not needs_scripts(f"<body>{body}{SCRIPT}")


@pytest.mark.parametrize(
    ("code", "role"),
    [
        ("show(location.hash.slice(1))", "read_fragment"),
        ("if (window.location.hash === '#prices') open()", "read_fragment"),
        ("var target = document.getElementById(location.hash.slice(1))", "some"),
        ("count(location.pathname + location.search + location.hash)", "some"),
        (" ", "none"),
    ],
)
def test_a_script_that_reads_the_fragment_as_its_state(code, role):
    assert read(f"{PROSE}<script>{code}</script>").columns["scripts"] == role
    assert read(f"{PROSE * 2}<script>{code}</script>").columns["scripts"] != "read_fragment"


def test_the_names_that_a_script_compares_the_fragment_with_are_anchors():
    html = "<script>if (location.hash === '#a') go(); switch (tab) { case 'b': }</script><script>x == 'c'</script>"
    assert read(html).columns["anchor_ids"] == ["a", "b"]


def test_the_ids_that_inline_scripts_set_are_anchors():
    code = r"""a.id = 'one'; b.innerHTML = "<p id=\"two\" data-id='no'>"; c.setAttribute("id", `three`); grid = 'no'"""
    assert read(f"<p id=own><script>{code}</script>").columns["anchor_ids"] == ["own", "one", "two", "three"]
