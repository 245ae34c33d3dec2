from linklake.parse.headings import MAX_HEADINGS
from linklake.parse.html import read_html
from linklake.settings import Settings


def columns(html):
    return read_html("http://a.test/", {}, html.encode(), Settings()).columns


def test_headings_are_in_document_order():
    html = "<h2>a <b>b</b><br>c</h2><h1><img alt=Logo></h1><h6></h6><h2>d<script>x</script></h2>"
    found = [(heading["level"], heading["text"]) for heading in columns(html)["headings"]]
    assert found == [(2, "a b c"), (1, "Logo"), (6, None), (2, "d")]
    assert columns("<h1><a href=/><svg aria-label=Logo></svg></a></h1>")["headings"] == [{"level": 1, "text": "Logo"}]
    assert columns("<p>none")["headings"] == []
    assert len(columns("<h3>x</h3>" * 2 * MAX_HEADINGS)["headings"]) == MAX_HEADINGS


def test_menu_text_has_the_lines_of_navigation_and_footer():
    assert columns("<nav><li>a<li>b<li>a</nav><p>text</p><footer>c</footer>")["menu_text"] == "a\nb\nc"
    assert columns("<nav></nav><p>text")["menu_text"] is None
