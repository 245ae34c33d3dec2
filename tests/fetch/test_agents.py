import pytest

from linklake.fetch.robots.agents import agent_access


@pytest.mark.parametrize(
    ("text", "access", "is_named"),
    [
        ("", "all", False),
        ("User-agent: *\nDisallow:", "all", False),
        ("User-agent: *\nDisallow: /", "none", False),
        ("User-agent: *\nDisallow: /*", "none", False),
        ("User-agent: *\nDisallow: *", "none", False),
        ("User-agent: *\nDisallow: /$", "some", False),
        ("User-agent: *\nDisallow: /*.pdf$", "some", False),
        ("User-agent: *\nDisallow: /\nAllow: /$", "some", False),
        ("User-agent: *\nDisallow: /\nAllow: /blog/", "some", False),
        ("User-agent: *\nDisallow: /\nAllow: /robots.txt", "none", False),
        ("User-agent: *\nDisallow: /\nAllow: /", "all", False),
        ("User-agent: *\nDisallow: /a\nAllow: /a", "all", False),
        ("User-agent: *\nDisallow: /\n\nUser-agent: gptbot\nDisallow:", "all", True),
        ("\ufeffUSER-AGENT: CCBot\r\nuser-agent: GPTBot/1.1\r\ndisallow: / # no", "none", True),
        ("User-agent: GPTBot\nDisallow: /a\nUser-agent: x\nAllow: /\nUser-agent: GPTBot\nDisallow: /", "none", True),
        ("User-agent: GPTBot-Extra\nDisallow: /\n# User-agent: GPTBot", "all", False),
    ],
)
def test_access_is_what_the_rules_decide(text, access, is_named):
    by_agent, named = agent_access(text.encode())
    assert (by_agent["GPTBot"], "GPTBot" in named) == (access, is_named)
