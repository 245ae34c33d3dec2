"""The main text and its Markdown say what the page says."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from linklake.parse.content import read_content
from linklake.parse.content.blocks import split_page
from linklake.parse.content.inline import Targets
from linklake.parse.content.rendering import render
from linklake.parse.content.tables import data_tables
from linklake.parse.text import text_of
from linklake.parse.tree import Tree

URL = "http://site.test/guide/"
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def whole(html):
    """The text and the Markdown, with every block chosen."""
    page, targets = split_page(Tree(html)), Targets(URL)
    text, markdown = render(page, [True] * len(page.blocks), data_tables(page), targets)
    return text, targets.fill(markdown, URL)


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("10<sup>6</sup> l, 10<sup>-3</sup> m<sup>2</sup>, 2<sup><i>n</i>+1</sup>", "10^6 l, 10^-3 m^2, 2^(n+1)"),
        ("in 2019.<sup><a href=#n>4</a></sup> and 1990<sup>[5]</sup>", "in 2019.^4 and 1990[5]"),
        ("the 1<sup>st</sup> H<sub>2</sub>O", "the 1st H2O"),
        ("101<sub>2</sub>, x<sub>i</sub>, log<sub>2</sub>8", "101_2, x_i, log2 8"),
        ("10<span style='vertical-align:super'>6</span> in 2019<a href=#n>3</a>", "10^6 in 2019 3"),
        ("1<sup>1</sup>/<sub>2</sub> or 2<span class=sr-only>+</span><span>1</span>⁄4", "1 1/2 or 2 1⁄4"),
        ("<span>$</span>19<sup>99</sup>", "$19.99"),
        (
            "<p class=old-price>$5<p><b class='a line-through'>6</b> <i class=price--compare>7 8</i>",
            "~~$5~~\n~~6~~ 7 8",
        ),
        ("<p><span>Java</span><span>Script plays MP</span><span>3.</span>", "JavaScript plays MP3."),
        ("<label>pip</label><label>uv</label><x-a>or</x-a>x<span class=classifier>int</span>", "pip uv or x int"),
        ("<p>Press <button>Save</button> now<b hidden>no</b> <img alt=❤ src=a>", "Press Save now ❤"),
        ("<pre>a = 10<sup>6</sup>\nb<sub>i</sub></pre>", "a = 10^6\nb_i"),
        ("<li><input type=checkbox disabled checked>oak<li><input type=checkbox disabled> elm", "☑ oak\n☐ elm"),
        ("<li><input type=checkbox checked>Remember me", "Remember me"),
        ("<p><span class=a-offscreen>$9.50</span><span aria-hidden=true>$9<span>.</span>50</span>", "$9.50"),
        ("<sup>1</sup>In the start", "1 In the start"),
        ("now <del>480</del> 390", "now ~~480~~ 390"),
        ("<s>$480</s><ins>$390</ins>", "~~$480~~ $390"),
        ("<span style='text-decoration: line-through'>4</span>3 <span class=old-price>5</span>.", "~~4~~ 3 ~~5~~."),
        ("<del><p>one<p>two</del>", "~~one~~\n~~two~~"),
        ("Wasser&shy;stand<wbr>s&#x2060;meldung کشتی&zwnj;ها", "Wasserstandsmeldung کشتی\u200cها"),
        ("<b>T</b>ide<b>W</b>atch", "TideWatch"),
        ("<b>Aqua</b><i>Metric</i>", "AquaMetric"),
        ("by <span>Aqua</span><span>Metric</span><span>2</span>", "by AquaMetric2"),
        ("see <a href=a>one</a><a href=b>two</a>", "see one two"),
        ("<ruby>灯台<rp>(</rp><rt>とうだい</rt><rp>)</rp></ruby>の", "灯台の"),
        ("<dl><dt><span>f</span><span>(</span><em>a</em>)<a href=#f>¶</a><dd>Gives a.</dl>", "f(a)\nGives a."),
    ],
)
def test_text(html, text):
    assert whole(html)[0] == text


FRACTION = "<mfrac><mi>q</mi><mn>7</mn></mfrac>"
TEX = r"<annotation encoding=application/x-tex>\frac{q}{7}</annotation>"
ANNOTATED = f"<math><semantics>{FRACTION}{TEX}</semantics></math>"


@pytest.mark.parametrize(
    "formula",
    [
        f"<math>{FRACTION}</math>",
        r"<math alttext='\frac{q}{7}'><mi>q</mi></math>",
        f"<span class=katex><span>{ANNOTATED}</span><span aria-hidden=true>7q</span></span>",
        f"<span class=mwe-math-element><span style='display: none'>{ANNOTATED}</span><img src=a alt=q7></span>",
        f"<mjx-container class=MathJax><mjx-math>q7</mjx-math><math>{FRACTION}</math></mjx-container>",
        "<math alttext='\\frac{q}%\n{7}'></math>",
        r"<img class=latex src=a alt='\frac{q}{7}'>",
        r"<span class=MathJax_Preview>q7</span><script type=math/tex>\frac{q}{7}</script>",
    ],
)
def test_a_formula_is_written_once_as_tex(formula):
    assert whole(f"<p>It is {formula} here") == (r"It is $\frac{q}{7}$ here", r"It is $`\frac{q}{7}`$ here")


def test_mathml_keeps_powers_and_roots():
    mathml = "<msup><mn>10</mn><mn>6</mn></msup><mo>+</mo><msqrt><msub><mi>x</mi><mn>1</mn></msub></msqrt>"
    assert whole(f"<math>{mathml}</math>")[0] == r"$10^{6} + \sqrt{x_{1}}$"


@pytest.mark.parametrize(
    "html",
    [
        *(
            f"<pre class=line-numbers><code><span {mark}>1</span>if a:\n<span {mark}>2</span>  b(3)</code></pre>"
            for mark in (
                "style='user-select:none'",
                "class=linenumber",
                "class='x-line-number'",
                "aria-hidden=true",
                "",
            )
        ),
        "<table><tr><td><pre>1\n2</pre><td><pre>if a:\n  b(3)</pre></table>",
        "<table><tr><td class=rouge-gutter><pre>1\n2</pre><td><pre>if a:\n  b(3)</pre></table>",
        "<div><div class=line-numbers><p>1<p>2</div><pre>if a:\n  b(3)</pre></div>",
        "<pre><table><tr><td class='hljs-ln-line hljs-ln-numbers'>1"
        "<td class=hljs-ln-code>if a:<tr><td>  b(3)</table></pre>",
        "<div><pre>if a:\n  b(3)</pre><div class=line-numbers-wrapper>1<br>2</div></div>",
        "<table>\n<tr>\n <td class=blob-num></td>\n <td class=blob-code>if a:</td>\n"
        "<tr><td class=blob-num><td class=blob-code>  b(3)</table>",
        "<table><tr><td class=gutter><p>1<p>2<td class=code><div>if a:</div><div>&nbsp; b(3)</div></table>",
        "<div class=fragment><div class=line><span class=lineno> 1</span>if a:</div>\n<div>  b(3)</div></div>",
        "<code>if&nbsp;a:<br>\n&nbsp;&nbsp;b(3)</code>",
        "<div style='font-family: monospace; white-space: pre'><div>if a:</div><div>  b(3)</div></div>",
        "<pre><span style='display: block'>if a:</span><span style='display: block'>  b(3)</span></pre>",
        "<pre><span><b>if</b><span> </span>a:<br></span>"
        "<span><span>  </span>b(<span class=number>3</span>)</span></pre>",
    ],
)
def test_code_has_its_own_lines_and_no_line_numbers(html):
    assert whole(html) == ("if a:\n  b(3)", "```\nif a:\n  b(3)\n```")


def test_numbers_that_are_part_of_code_stay():
    assert whole("<pre><span class=mi>1</span> ash\n<span class=mi>2</span> oak</pre>")[0] == "1 ash\n2 oak"


@pytest.mark.parametrize(
    ("attribute", "language"),
    [
        *((each, "sql") for each in ("data-language=sql", "data-lang=SQL", "lang=sql", "class='brush: sql; a: b'")),
        ("class='sourceCode sql'", "sql"),
        *((f"class='{each}'", "sql") for each in ("hljs sql", "hljs language-sql", "src src-sql")),
        ("lang=en", ""),
        ("data-lang='a`b'", ""),
    ],
)
def test_the_language_of_code(attribute, language):
    assert whole(f"<pre {attribute}><code>x</code></pre>")[1] == f"```{language}\nx\n```"


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<ol reversed><li>a<li>b</ol>", "2. a\n1. b"),
        ("<ol start=9><li>a<li>b</li><ul><li>c</ul><li value=20>d</ol>", "9. a\n10. b\n    - c\n20. d"),
        ("<p>a <del><b>b</b> c</del> ~d~", r"a ~~**b** c~~ \~d\~"),
        (
            "<table><tr><th>a<th>b<tr><td><ul><li>c<li>d</ul><td><pre>e|f\ng</pre>"
            "<tr><td>h<td><img src=/y alt=Yes></table>",
            "| a | b |\n| --- | --- |\n| c d | `e\\|f` <br> `g` |\n| h | ![Yes](http://site.test/y) |",
        ),
        (
            "<div role=table><div role=row><span role=columnheader>a</span><span role=columnheader>b</span></div>"
            "<div role=row><span role=cell>1</span><span role=cell>2</span></div></div>",
            "| a | b |\n| --- | --- |\n| 1 | 2 |",
        ),
        (
            "<table><tr><th>a<th>b<tr><td hidden>7<td><svg aria-label=No></svg><td><i class=sr-only>Yes</i></table>",
            "| a | b |\n| --- | --- |\n| No | Yes |",
        ),
        (
            "<table><thead><tr><th rowspan=5>a<th>b<tbody><tr><td rowspan=0>c<td>d<tr><td>e</table>",
            "| a | b |\n| --- | --- |\n| c | d |\n|  | e |",
        ),
    ],
)
def test_markdown(html, markdown):
    assert whole(html)[1] == markdown


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<figure><picture><img src=a.png alt='Red [4]'></picture></figure>", rf"![Red \[4\]]({URL}a.png)"),
        ("<p>Press <img src=a.png alt=Save> now", f"Press ![Save]({URL}a.png) now"),
        ("<p><a href=b><img src=a.png></a>", f"[![]({URL}a.png)]({URL}b)"),
        ("<p><img src=data:, data-src=a.png alt=A><noscript><img src=a.png alt=A></noscript>", f"![A]({URL}a.png)"),
        ("<p><img src=data:, alt=A>", "![A]()"),
        ("<p><img src=a.png alt=''><img src=a.png width=1 height=1>", ""),
        ("<div class=share><img src=a.png alt=Share></div>", ""),
    ],
)
def test_images_of_the_content_are_in_the_markdown(html, markdown):
    page = f"<header><img src=logo alt=Logo></header><main><h1>Wires</h1>{html}<p>Join them.</main>"
    assert read_content(URL, Tree(page)).markdown == "\n\n".join(filter(None, ["# Wires", markdown, "Join them."]))


CLOSED = "<h1>Crane</h1><p>" + "The crane on the east quay is closed. " * 4


@pytest.mark.parametrize("notice", ["We and our partners use cookies to count visits.", "Wir verwenden Cookies dafür."])
def test_a_notice_without_a_name_or_a_button_is_known_by_its_words(notice):
    assert notice not in read_content(URL, Tree(f"<div><p>{notice}</div><div>{CLOSED}</div>")).main_text
    assert notice in read_content(URL, Tree(f"<div>{CLOSED}<p>{notice}</div>")).main_text


def test_a_name_and_a_date_in_a_later_section_are_not_the_byline():
    later = "<h2>Antworten</h2><p><span class=author>Bo Li</span> <time datetime=2023-05-06>6 May</time>"
    content = read_content(URL, Tree(CLOSED + later))
    assert (content.author, content.published_at) == (None, None)


INLINE = ["b", "i", "code", "a href=x", "a href=javascript:x", "span", "del", "sup", "sub"]
STRUCTURE = [
    "<br>",
    "<p>",
    "<h2>",
    "<li>",
    "<ol>",
    "<pre>",
    "</pre>",
    "<blockquote>",
    "<table><th>",
    "<td>",
    "<tr><td>",
]
MARKS = [*"*_`[]()!#>-+=|\\~.$ ", "&lt;", "&amp;", "&shy;", "<img src=x>"]
TAGS = [written for tag in INLINE for written in (f"<{tag}>", f"</{tag.split()[0]}>")]
WORDS = ["oak", "elm", "Ash", "7", "amp;"]


def words(text):
    return re.findall(r"[^\W_]+", text)


@settings(max_examples=400, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from([*MARKS, *TAGS, *STRUCTURE, *WORDS, *WORDS]), max_size=25).map("".join))
def test_the_markdown_reads_back_as_the_main_text(html):
    text, markdown = whole(html)
    shown = text_of(Tree(MARKDOWN.render(markdown)).body)
    assert words(shown) == words(text)
    assert re.sub(r"[\s~]", "", shown) == re.sub(r"[\s~]", "", text)


@settings(max_examples=400, deadline=None, derandomize=True)
@given(st.lists(st.lists(st.sampled_from([*TAGS, *STRUCTURE]), max_size=3), max_size=12), st.data())
def test_no_word_is_lost_joined_or_invented(gaps, data):
    written = [f"word{chr(97 + n)}" for n in range(len(gaps))]
    dividers = st.sampled_from([" ", "<br>", "<p>", "<li>", "<hr>", "<img src=x>", *"*_`[|~"])
    html = "".join(f"{''.join(gap)}{data.draw(dividers)}{word}" for gap, word in zip(gaps, written, strict=True))
    text, markdown = whole(html)
    on_page = words(text_of(Tree(html.replace("<img src=x>", "<br>")).body))
    assert sorted(on_page) == written
    assert words(text) == words(text_of(Tree(MARKDOWN.render(markdown)).body)) == on_page
