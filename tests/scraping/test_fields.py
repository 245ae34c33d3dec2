import pytest

from linklake import Settings, UsageError
from linklake.parse.fields import select_fields

HTML = """<h2 class="a b">Two <b>bold <i>deep</i></b> tail<!-- no --></h2><h1>One</h1>
<a href="/x" title="a, b::text">x</a><a>none</a><img src="i.png" alt=""><script>var a = 1</script>"""


@pytest.mark.parametrize(
    ("selector", "expected"),
    [
        ("h2", ["Two bold deep tail"]),
        ("h2::text", ["Two", "tail"]),
        ("h2 ::text", ["Two", "bold", "deep", "tail"]),
        ("h2 *::text", ["bold", "deep"]),
        ("h2::text, b::text", ["Two", "bold", "tail"]),
        ("h1::text, h2::TEXT ", ["Two", "tail", "One"]),
        ("script::text", ["var a = 1"]),
        ("a::attr(href)", ["/x"]),
        ("a::attr( 'HREF' )", ["/x"]),
        ("h2::attr(class)", ["a b"]),
        ("img::attr(alt)", [""]),
        ("::attr(src)", ["i.png"]),
        ("a ::attr(href)", ["/x"]),
        ("body ::attr(href)", ["/x"]),
        ("h2 > ::text", ["bold"]),
        ("img::attr(src), h1", ["i.png", "One"]),
        ('a[title="a, b::text"]', ["x"]),
        (":is(h1, i)::text", ["deep", "One"]),
        ("table", []),
    ],
)
def test_a_selector_takes_text_or_an_attribute(selector, expected):
    assert select_fields(HTML, Settings(select={"x": selector}).select) == {"x": expected}


@pytest.mark.parametrize("selector", ["a::attr()", "a::text b", "a::before", "a,", "a[", "", "a::attr(x)::text"])
def test_a_bad_selector_is_named(selector):
    with pytest.raises(UsageError, match="not a CSS selector"):
        Settings.parse({"select": [f"x={selector}"]})
