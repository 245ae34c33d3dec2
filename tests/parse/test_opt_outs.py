"""What a page says against archiving and mining."""

import pytest

from linklake.parse.opt_outs import opt_outs


@pytest.mark.parametrize(
    ("headers", "metas", "found"),
    [
        ({}, [], []),
        ({}, [("robots", "noindex, none"), ("description", "noai")], []),
        ({}, [("robots", "NoImageAI,noai"), ("robots", "noai noarchive")], ["noai", "noarchive", "noimageai"]),
        ({}, [("linklake", "noai"), ("otherbot", "noarchive")], ["noai"]),
        ({"x-robots-tag": "noimageai, otherbot: noai, linklake: noarchive"}, [], ["noarchive", "noimageai"]),
        ({"tdm-reservation": "1, 1"}, [("robots", "noai")], ["noai", "tdm-reservation"]),
        ({"tdm-reservation": "0"}, [("tdm-reservation", " 1")], ["tdm-reservation"]),
        ({"tdm-reservation": "0"}, [("tdm-reservation", "10")], []),
        ({"tdm-reservation": "1"}, [("tdm-reservation", "0")], []),
        ({"content-signal": "search=yes,AI-Train = no, ai-input=nope"}, [], ["ai-train=no"]),
        ({"content-usage": "train-ai=y;allow=n, search=n;x, bots"}, [], ["search=n"]),
    ],
)
def test_opt_outs(headers, metas, found):
    assert opt_outs(headers, iter(metas), "linklake") == found
