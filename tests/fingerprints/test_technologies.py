import time

import pytest

from linklake.errors import UsageError
from linklake.fingerprints.page import read_page
from linklake.fingerprints.technologies import read_rules
from linklake.parse.text import text_of
from linklake.parse.tree import Tree

LOADER = "(function(w,d){j.src='https://www.googletagmanager.com/gtm.js?id='+i})(window,document)"
OPEN_GRAPH = "".join(f'<meta property="og:{name}">' for name in ("locale", "site_name", "type", "title", "url"))


def found(html="", headers=None, cookies=(), file=None):
    tree = Tree(html)
    page = read_page("https://site.test/", headers or {}, cookies, 200, tree, text_of(tree.body), file)
    return {row.pop("technology"): row for row in page["technologies"]}


def test_a_row_has_its_category_version_and_evidence():
    assert found(headers={"server": "nginx/1.25.3"}) == {
        "nginx": {"category": "server", "version": "1.25.3", "evidence": "header server: nginx/1.25.3"}
    }


@pytest.mark.parametrize(
    ("html", "name"),
    [
        ('<meta name="Generator" content="Joomla! - Open Source Content Management">', "Joomla"),
        ('<meta name="discourse_theme_id" content="2">', "Discourse"),
        ('<script src="//site.test/cdn/shop/t/4/assets/a.js"></script>', "Shopify"),
        ('<link rel="stylesheet" href="/wp-content/themes/a/style.css">', "WordPress"),
        (f"<script>{LOADER}</script>", "Google Tag Manager"),
        ('<div id="___gatsby"></div>', "Gatsby"),
        ('<html data-wf-site="1">', "Webflow"),
        ('<body class="ltr mediawiki">', "MediaWiki"),
        ("<!-- This website is powered by TYPO3 -->", "TYPO3"),
        (f'<link rel="canonical">{OPEN_GRAPH}<link rel="EditURI">', "All in One SEO"),
    ],
)
def test_each_place_in_a_page_is_read(html, name):
    assert name in found(html)


def test_implied_technologies_follow_in_a_chain():
    rows = found(cookies=["woocommerce_cart_hash"])
    assert [(name, row["evidence"]) for name, row in rows.items()] == [
        ("PHP", "implied by WordPress"),
        ("WooCommerce", "cookie woocommerce_cart_hash"),
        ("WordPress", "implied by WooCommerce"),
    ]


@pytest.mark.parametrize(
    "html",
    [
        '<title>WordPress</title><meta name="description" content="Drupal 10"><p>See /wp-content/themes/ or wp-json',
        '<a href="https://shop.test/cdn/shop/t/4/assets/a.js">A Shopify shop</a>',
        '<img src="https://blog.test/wp-content/themes/a/b.png">',
        '<link rel="preload" as="image" href="https://blog.test/wp-content/themes/a/b.png">',
        f"<pre><code>&lt;script&gt;{LOADER}&lt;/script&gt;</code></pre>",
        f'<script type="application/json">["{LOADER}"]</script>',
        f'<script>self.__next_f.push([1, "To install it, paste this into the head of a page: {LOADER}"])</script>',
        '<!-- <script src="/wp-includes/js/a.js"></script> -->',
        '<iframe src="/share?url=https://blog.test/wp-content/themes/a/"></iframe>',
        '<script src="https://nothotjar.test/mystatic.hotjar.com/a.js"></script>',
        '<meta name="generator" content="Ghostwriter 2">',
        f'<link rel="canonical">{OPEN_GRAPH}<link rel="icon">',
    ],
)
def test_a_mention_finds_nothing(html):
    assert found(html) == {}


@pytest.mark.parametrize(
    ("html", "name", "version"),
    [
        ('<meta name="generator" content="WordPress 6.4.2">', "WordPress", "6.4.2"),
        ('<script src="/wp-content/plugins/a/a.js?ver=2.1"></script>', "WordPress", None),
        ('<script src="/jquery.js"></script><script src="/jquery-3.7.1.min.js"></script>', "jQuery", "3.7.1"),
        ('<script src="/gallery/1.2/jquery.min.js?ver=6.4"></script>', "jQuery", None),
    ],
)
def test_a_version_is_the_technologys_own(html, name, version):
    assert found(html)[name]["version"] == version


def test_a_hostile_page_is_read_quickly():
    starts = [sign.start for place in read_rules(None).signs.values() for signs in place.values() for sign in signs]
    html = "".join(
        f"<script src='{n}{start * 40}'>{n}{start * 200}</script><p id='{n}{start * 40}' class='{start * 40}'>"
        for n, start in enumerate(starts)
    )
    tree, start = Tree(html + f"<style>//{'@import(' * 50_000}</style>"), time.process_time()
    read_page("https://site.test/", {"via": "a" * 60_000}, [], 403, tree, "this domain . " * 140, None)
    assert time.process_time() - start < 2


def test_there_are_many_rules():
    assert len(read_rules(None).categories) >= 150


def test_a_file_adds_technologies_and_signs(tmp_path):
    file = tmp_path / "mine.toml"
    lines = ['["My Shop"]', 'category = "shop"', "url = '/my-shop-{version}'", 'implies = "nginx"']
    file.write_bytes("\r\n".join([*lines, "[nginx]", "cookie = ['^edge$']"]).encode("utf-8-sig"))
    rows = found('<script src="/my-shop-2.1.js"></script>', file=file)
    assert (list(rows), rows["My Shop"]["version"]) == (["My Shop", "nginx"], "2.1")
    assert list(found(cookies=["edge"], file=file)) == list(found(headers={"server": "nginx"}, file=file)) == ["nginx"]
    assert found(cookies=["edge"]) == {}


@pytest.mark.parametrize(
    "pattern", ["other|acme-kit", r"acme-?kit", r"acme-ki\w", "acme-kits?", "(?i)ACME-kit", "acm[e|]-kit", r"\bacme"]
)
def test_any_form_of_pattern_is_tried(tmp_path, pattern):
    (file := tmp_path / "mine.toml").write_text(f"[Acme]\ncategory = 'shop'\ncookie = '{pattern}'")
    assert "Acme" in found(cookies=["Acme-Kit"], file=file)


def test_an_edited_file_is_read_again(tmp_path):
    for name in ("One", "Second"):
        (file := tmp_path / "mine.toml").write_text(f"[{name}]\ncategory = 'shop'")
        assert name in read_rules(file).categories


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "cannot read it"),
        (b"\xff\xfe", "not UTF-8"),
        (b"[Mine", "not valid TOML"),
        (b"url = 'a'", "entry 'url': keys belong under"),
        (b"[Mine]\nurl = 'a'", "entry 'Mine': a new technology needs a category"),
        (b"[nginx]\nurls = 'a'", "entry 'nginx': unknown key 'urls'"),
        (b"[Mine.js]\ncategory = 'shop'", "name with a dot"),
        (b"[nginx]\nurl = '(a'", "entry 'nginx': url '(a' is a bad regular expression"),
        (b"[nginx]\nurl = [1]", "url takes a text"),
        (b"[nginx]\nimplies = 'Other'", "'Other', which has no entry"),
    ],
)
def test_a_bad_file_is_refused_in_one_line(tmp_path, content, cause):
    file = tmp_path / "mine.toml"
    if content:
        file.write_bytes(content)
    with pytest.raises(UsageError) as caught:
        read_rules(file)
    (line,) = str(caught.value).splitlines()
    assert line.startswith(f"--technologies {file}: ") and cause in line
