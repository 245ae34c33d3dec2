import pytest

from linklake.frontier.traps import growth_in, trap_in

TRAPS = [
    "/a/b/a/b/a/b/",
    "/x/img/img/img/p.png",
    "/1/1/1/1/1/",
    "/s?a=1&b=2&b=2&b=2",
    "/" + "/".join(map(str, range(50))),
]
TRAPS += ["/login?next=%252525252F", "/p?a=1&amp;amp;amp;b=2", "/l?n=/l?n=/l?n=/l?n=/l?n=/"]
REAL = [
    "/page/9999",
    "/item?id=123456789",
    "/2020/01/01/01/",
    "/tiles/0/0/0.png",
    "/docs/docs/api/api",
    "/a/a/a/aaa.txt",
]
REAL += ["/s?tag=a&tag=b&tag=c", "/go?to=https%3A%2F%2Fa.test%2F%253Fx"]


@pytest.mark.parametrize("target", TRAPS + REAL)
def test_traps_are_told_from_real_urls(target):
    assert bool(trap_in(target)) == (target in TRAPS)


def test_a_url_that_keeps_growing():
    assert growth_in("http://a.test/?q=" + "xy" * 6, "http://a.test/?q=" + "xy" * 5)
    assert not growth_in("http://a.test/?id=1111111", "http://a.test/?id=111111")
    assert not growth_in("http://a.test/docs/api", "http://a.test/docs/")
