import pytest

from support.reading import read


@pytest.mark.parametrize(
    ("html", "is_missing"),
    [
        ("<a href=/x></a>", True),
        ("<a href=/x> &nbsp;<i class=icon></i></a>", True),
        ("<a href=/x aria-label=' '><img src=a.png alt=''></a>", True),
        ("<a href=/x><img src=a.png></a><a href=/x>Title</a>", True),
        ("<a href=/x><img src=a.png alt=''><img src=b.png alt=Home></a>", False),
        ("<a href=/x aria-label=Home></a><a href=/x title=Home></a><a href=/x aria-labelledby=h></a>", False),
        ("<a href=/x><svg><title>Home</title></svg></a><a href=/x><svg aria-label=Home></svg></a>", False),
        ("<a href=/x aria-hidden=true></a><div hidden><a href=/x></a></div>", False),
        ("<ul><li><a href=/x>Left open</li>\n<li><a href=/y>Next</a></ul>", False),
        ("<a href=/x><em><a href=/x>Nested</a></em></a>", False),
        ("<a name=x></a><a href='mailto:a@a.test'></a>", False),
    ],
)
def test_a_link_without_text(html, is_missing):
    assert read(html).columns["links_without_text"] == ["http://a.test/x"] * is_missing


@pytest.mark.parametrize(
    ("script", "is_valid"),
    [
        *((script, True) for script in ('{"a": 1}', "[{}]", " ", f'{{"a": {"9" * 5000}}}', "<!-- {} -->")),
        *((script, True) for script in ("//<![CDATA[\n{}\n//]]>", "/*<![CDATA[*/{}/*]]>*/")),
        *((script, False) for script in ('{"a": 1,}', "{'a': 1}", '{"a": "b\nc"}', '{"a": NaN}', "{} {}", "null")),
        *((script, False) for script in ("{&quot;a&quot;: 1}", "[" * 100_000)),
    ],
    ids=lambda value: str(value)[:20],
)
def test_json_ld_must_be_json(script, is_valid):
    html = f'<script>{{,</script><script type="application/ld+json">{script}</script>'
    assert len(read(html).columns["json_ld_errors"]) == (not is_valid)
