"""Main text, its Markdown, and a page's author and date."""

import json
import subprocess
import sys
from datetime import UTC, datetime

import pytest
from markdown_it import MarkdownIt

from linklake.parse.content import read_content as read_tree
from linklake.parse.tree import BREAK, Tree

URL = "http://site.test/guide/page.html"
MARKDOWN = MarkdownIt("commonmark").enable("table")
PROSE = "".join(
    f"<p>In {month} the river rises by {n} metres, and the ferry keeps to the eastern bank until it falls again.</p>"
    for n, month in enumerate(("March", "April", "June", "July", "August", "October", "November", "December") * 2)
)
LINKS = "".join(f"<li><a href='/{name}'>CHROME {name}</a></li>" for name in ("home", "shop", "about", "help"))
LAYOUTS = {
    "landmarks": "<header><a href='/'>CHROME Ferries</a></header><nav><ul>{links}</ul></nav><main>{content}</main>"
    "<aside><h3>CHROME offers</h3><p>CHROME: get our letter, and hear of each new timetable first.</p></aside>"
    "<footer><p>CHROME Copyright, all rights reserved by the company that runs the ferries on this river.</p></footer>",
    "classes": "<div id='header'>CHROME Ferries</div><ul class='main-menu'>{links}</ul><div>{content}</div>"
    "<div class='site-footer'>CHROME Copyright</div>",
    "bare": "<nav>{links}</nav>{content}<footer>CHROME Copyright</footer>",
    "table": "<table><tr><td class='nav'><ul>{links}</ul></td><td>{content}</td></tr></table>",
}
CONTENTS = {
    "article": f"<h1>Tides</h1>{PROSE}",
    "short": "<h1>Closed</h1><p>Back on Monday.</p>",
    "no heading": "<p>Back on Monday.</p>",
    "listing": "<h1>News</h1><ul>" + "".join(f"<li><a href='/{n}'>Story {n} of today</a>" for n in range(60)) + "</ul>",
    "product": "<h1>Oar</h1><p class='price'>$20</p><p>Made of ash.</p><ul><li>Light</li><li>Long</li></ul>",
    "restaurant": "<h1>Lunch</h1><ul class='menu'><li>Soup $4</li><li>Fish $9</li></ul>",
    "japanese": "<h1>渡し船</h1><p>春になると川の水が増えます。</p><p>船は東の岸に沿って進みます。</p>",
    "arabic": "<h1>العبارة</h1><p>يرتفع النهر في الربيع وتبقى العبارة قرب الضفة الشرقية.</p>",
    "manual": f"<h1>Use</h1>{PROSE}<h2>Flags</h2><table><tr><th>Flag<th>Means<tr><td>-a<td>all</table>"
    "<pre>run -a\nrun -b</pre><h2>See also</h2><ul><li><a href='a'>Install</a><li><a href='b'>Upgrade</a></ul>",
}


def read_content(url, html):
    return read_tree(url, Tree(html))


def letters(html):
    return "".join(Tree(html).body.text.replace(BREAK, "").split())


def markdown_of(html):
    return read_content(URL, f"<main>{html}</main>").markdown


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("kind", CONTENTS)
def test_all_of_the_content_is_kept_and_none_of_the_rest(layout, kind):
    content = read_content(URL, LAYOUTS[layout].format(links=LINKS, content=CONTENTS[kind]))
    assert "".join(content.main_text.split()) == letters(CONTENTS[kind]) == letters(MARKDOWN.render(content.markdown))


def test_comments_are_left_out_of_an_article_and_replies_stay_in_a_thread():
    reply = "<div class='comment'><p>Reply {}: we took the ferry last spring, and it was late both ways.</p></div>"
    replies = f"<div id='comments'>{''.join(map(reply.format, range(6)))}</div>"
    assert "Reply" not in read_content(URL, f"<article><h1>Tides</h1>{PROSE}</article>{replies}").main_text
    thread = f"{json_ld({'@type': 'DiscussionForumPosting'})}<main><h1>Late?</h1><p>Is it late?</p>{replies}</main>"
    assert read_content(URL, thread).main_text.count("Reply") == 6


ARTICLE = "<meta property=og:type content=article>"


def test_comments_longer_than_their_article_are_left_out():
    reply = "<li><p>Reply {}: we took the ferry last spring, and it was late both ways, as it always is in a flood.</p>"
    html = f"{ARTICLE}<div><h2>Tides</h2>{PROSE}</div><ol id=comments>{''.join(map(reply.format, range(80)))}</ol>"
    text = read_content(URL, html).main_text
    assert (text.count("the river rises"), text.count("Reply")) == (16, 0)


def test_a_thread_that_calls_itself_an_article_keeps_its_replies():
    reply = "<div class=comment><p>Reply {}: we took the ferry last spring, and it was late both ways.</p></div>"
    head = f"{ARTICLE}<link rel=canonical href=/forum/late>"
    html = f"{head}<main><h1>Late?</h1><div>{PROSE}{''.join(map(reply.format, range(6)))}</div></main>"
    assert read_content(URL, html).main_text.count("Reply") == 6


def test_an_article_keeps_its_picture_but_not_the_caption_or_a_share_line():
    figure = "<figure><img src=/ferry.jpg alt=Ferry><figcaption>EXTRA The ferry at dawn. Photo: Bo Li</figure>"
    share = "<div class=share>EXTRA Share this: <a href=/mail>Mail</a> <a href=/print>Print</a></div>"
    content = read_content(URL, f"{ARTICLE}<article><h1>Tides</h1>{PROSE}{figure}{PROSE}{share}</article>")
    assert "EXTRA" not in content.markdown
    assert "![Ferry](http://site.test/ferry.jpg)" in content.markdown


@pytest.mark.parametrize(
    "short",
    [
        "<p>Yes.</p><h2>Next</h2><ul><li>one<li>two</ul>",
        "<table><tr><th>Day<th>Time<tr><td>Monday<td>9</table>",
        "<details><summary>More</summary><p>Few words.</details>",
    ],
)
def test_short_blocks_between_an_articles_paragraphs_are_kept(short):
    html = f"<h1>Tides</h1>{PROSE}{short}{PROSE.replace('river', 'lake')}"
    text = read_content(URL, f"{ARTICLE}<nav>{LINKS}</nav><main><article>{html}</article></main>").main_text
    assert "".join(text.split()) == letters(html)


@pytest.mark.parametrize("price", ["<div>$20.50</div>", "<div class=product-price>20.50 kr</div>"])
def test_a_product_keeps_its_price(price):
    offer = f"<div><h1>Oar</h1><form>{price}<button>Buy</button></form></div>"
    html = f"{json_ld({'@type': 'Product'})}<nav>{LINKS}</nav>{offer}<div class=description>{PROSE}</div>"
    assert "20.50" in read_content(URL, html).main_text


NOTICE = (
    "<p>NOTICE: we and our partners keep cookies on your device, to count visits and to show offers that suit you.</p>"
)


@pytest.mark.parametrize(
    "notice",
    [
        "<div class='x-consent-container'><div>{}</div></div>",
        "<div id=onetrust-banner-sdk>{}</div>",
        "<section class=cookieBar>{}</section>",
        "<div role=dialog>{}</div>",
        "<div class=a1><div>{}</div><div><button>Accept all</button></div></div>",
    ],
)
@pytest.mark.parametrize("layout", ["{notice}<div>{content}</div>", "<main>{content}</main>{notice}"])
def test_a_cookie_notice_is_left_out_however_long(notice, layout):
    html = layout.format(notice=notice.format(NOTICE * 5), content=CONTENTS["short"])
    assert read_content(URL, html).main_text == "Closed\nBack on Monday."


def test_a_text_about_consent_is_kept():
    html = f"<main><h1>Privacy</h1><section id=consent>{NOTICE}</section>{PROSE}</main>"
    assert "NOTICE" in read_content(URL, html).main_text


@pytest.mark.parametrize(
    "hidden", ["role=tabpanel hidden", "class=tab-pane style='display: none'", "hidden=until-found"]
)
def test_every_tab_is_kept(hidden):
    tabs = f"<div role=tabpanel><p>On Linux, unpack it.</div><div {hidden}><p>On Windows, run it.<pre>setup</pre></div>"
    text = read_content(URL, f"<article><h1>Tides</h1>{PROSE}<div>{tabs}</div>{PROSE}</article>").main_text
    assert "On Linux, unpack it.\nOn Windows, run it.\nsetup" in text


def test_a_thread_inside_noscript_is_kept():
    posts = "".join(f"<div class=post><p>Post {n}: the gauge stops in frost.</div>" for n in range(3))
    html = f"<p>Loading</p><noscript><nav>{LINKS}</nav><div role=main><h1>Frost</h1>{posts}</div></noscript>"
    assert read_content(URL, html).main_text.count("Post") == 3


def test_text_right_before_a_menu_is_not_part_of_it():
    assert read_content(URL, f"<h1>Closed</h1>Back on Monday.<nav>{LINKS}</nav>").main_text == "Closed\nBack on Monday."


def test_a_page_of_nothing_but_a_menu_keeps_it():
    assert read_content(URL, f"<nav>{LINKS}</nav>").main_text.count("CHROME") == 4


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<h2>Use<a href='#use'>¶</a></h2><p>One<br>two</p>", "## Use\n\nOne  \ntwo"),
        ("<ul><li>a<ol><li>b<li>c</ol><li>d</ul>", "- a\n  1. b\n  2. c\n- d"),
        ("<ul><li>a</li><ul><li>b</li></ul></ul>", "- a\n  - b"),
        ("<ol start=9><li>a<pre>x\n\n y</pre><li>b</ol>", "9. a\n\n   ```\n   x\n\n    y\n   ```\n10. b"),
        ("<blockquote><p>a<p>b</blockquote>", "> a\n>\n> b"),
        ("<pre><code class='language-py'>if a:\n    b('```')</code></pre>", "````py\nif a:\n    b('```')\n````"),
        (
            "<pre><div><span class=lineno>1</span>a</div><div>b<br>c</div><button>Copy</button></pre>",
            "```\na\nb\nc\n```",
        ),
        ("<p><b>Run </b><code>a`b</code> <em>now</em>", "**Run** `` a`b `` *now*"),
        ("<p>See <a href='../a (1).html#top'>this</a>", "See [this](http://site.test/a%20%281%29.html#top)"),
        ("<base href='//cdn.test/x/'><p>See <a href='a'>this</a>", "See [this](http://cdn.test/x/a)"),
        ("<p>See <a href='javascript:go()'>this</a>", "See this"),
        ("<p>1. &lt;b&gt; *a* snake_case", "1\\. \\<b> \\*a\\* snake_case"),
        ("<p><span>Price</span><span>20</span>", "Price 20"),
        (
            "<table><tr><th>a<th colspan=2>b<tr><td rowspan=2>c|d<td><td>e<tr><td>f<td>g</table>",
            "| a | b |  |\n| --- | --- | --- |\n| c\\|d |  | e |\n|  | f | g |",
        ),
        ("<table><tr><th>Example<td><pre>a\nb</pre></table>", "Example\n\n```\na\nb\n```"),
    ],
)
def test_markdown(html, markdown):
    assert markdown_of(html) == markdown


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("", ""),
        ("<frameset><frame src=a></frameset>", ""),
        ("<script>a()</script><p>\u200b</p>", ""),
        ("plain \x00", "plain"),
        ("<?xml version='1.0' encoding='latin-1'?><p>é</p>", "é"),
        pytest.param("<div>" * 1500 + "deep", "deep", id="deep"),
        pytest.param("<ul><li>" * 700 + "deep", "deep", id="deep list"),
        ("<table><tr><th colspan=99999999999 rowspan=²>a<td>b</table>", "a b"),
    ],
)
def test_odd_pages(html, text):
    assert read_content(URL, html).main_text.split() == text.split()


def json_ld(data):
    return f"<script type='application/ld+json'>{json.dumps(data)}</script>"


def article(byline, url=URL):
    return read_content(url, f"<article><h1>Tides</h1>{byline}{PROSE}</article>")


@pytest.mark.parametrize(
    ("byline", "author"),
    [
        (json_ld({"author": [{"name": "Ana Ruiz"}, "Bo Li"]}), "Ana Ruiz; Bo Li"),
        (json_ld({"@graph": [{"author": {"@id": "#a"}}, {"@id": "#a", "name": "Ana Ruiz"}]}), "Ana Ruiz"),
        (json_ld({"@type": "Review", "author": "Bo Li"}), None),
        (json_ld({"author": [None, 3, {"name": []}]}), None),
        ("<meta name=author content='By Ana Ruiz'>", "Ana Ruiz"),
        ("<meta property=article:author content='https://site.test/ana'>", None),
        ("<meta name=author content=Ferries><meta property=og:site_name content=Ferries><p>By Ana Ruiz", "Ana Ruiz"),
        ("<p>By Ana Ruiz on March 3, 2021</p>", "Ana Ruiz"),
        ("<p><a rel=author href=/ana>Ana Ruiz</a> | 3 min</p>", "Ana Ruiz"),
        ("<p>By noon the river had risen.</p>", None),
    ],
)
def test_author(byline, author):
    assert article(byline).author == author


@pytest.mark.parametrize(
    ("byline", "date"),
    [
        (json_ld({"datePublished": "2021-03-04T23:30:00-05:00"}), "2021-03-04T23:30:00-05:00"),
        ("<meta property=article:published_time content='2021-03-04T10:00'>", "2021-03-04T10:00:00+00:00"),
        ("<p><time datetime='2021-03-04T10:00Z'>Thursday</time>", "2021-03-04T10:00:00+00:00"),
        ("<p>March 4, 2021. Updated May 6, 2022", "2021-03-04T00:00:00+00:00"),
        ("<p>4. März 2021", "2021-03-04T00:00:00+00:00"),
        ("<p>Updated May 6, 2022", None),
        ("<p>Copyright 2021", None),
        ("<p>3 days ago", None),
        (json_ld({"datePublished": "2098-01-01"}), None),
        (json_ld({"datePublished": "0001-01-01T00:00+14:00"}), None),
        (json_ld({"datePublished": "2021-13-45"}), None),
    ],
)
def test_date(byline, date):
    found = article(byline).published_at
    assert (found and found.isoformat()) == date


@pytest.mark.parametrize(
    "comment",
    [
        "<ol class=comment-list><li><b class=comment-author>Bo Li</b>"
        "<p><time datetime=2023-05-06>May</time><p>Nice</ol>",
        "<div id=comments><p>By Bo Li<p>6 May 2023<p>Which paint do you use for them, and where can I buy it?</div>",
        "<div itemscope itemtype=https://schema.org/Comment><meta itemprop=datePublished content=2023-05-06>"
        "<meta itemprop=author content='Bo Li'>"
        "<p><time itemprop=datePublished datetime=2023-05-06>May</time><p>Nice</div>",
    ],
)
def test_a_comment_gives_the_article_no_author_or_date(comment):
    text = "<p>The buoys are lifted in March, scraped, and given two coats of paint."
    content = read_content(URL, f"<main><article><h1>Buoys</h1>{text}</article>{comment}</main>")
    assert (content.author, content.published_at) == (None, None)


def test_date_in_the_url():
    assert article("", "http://site.test/2021/03/04/tides").published_at == datetime(2021, 3, 4, tzinfo=UTC)


def test_runs_quietly_without_pandas():
    program = (
        "from linklake.workers.imports import hide_modules; hide_modules('pandas');"
        "from linklake.parse.content import read_content; from linklake.parse.tree import Tree;"
        f"print(read_content({URL!r}, Tree('<p>4 May 2021')).main_text)"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("4 May 2021\n", "")
