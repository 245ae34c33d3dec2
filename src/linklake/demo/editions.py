"""How the demo web changes from one crawl to the next. The editions are numbered from 0."""

HOME, SHOP, WEATHER = "http://www.lakeside.example", "http://shop.lakeside.example", "http://wetter.example"
CLOCKS = ["09:00", "18:30", "07:45", "12:15", "21:00"]  # in each footer, where they count as no change
EDITIONS = len(CLOCKS)

# A page, and the editions in which it gives this status.
FAILING = {
    f"{HOME}/permits": (500, [0]),
    "http://ferry.example/routes/lighthouse": (410, [1, 2]),
    "http://hotel.example/stay/arrival": (404, [2]),
    f"{SHOP}/gear/paddles": (404, [2, 3, 4]),
    f"{WEATHER}/vorhersage/nebel": (404, [4]),
}
# A section's topic, and the editions that have it. Any other topic is in all.
TOPICS = {
    f"{SHOP}/gear/": {"lanterns": [0], "kayaks": [1, 2, 3, 4], "hammocks": [1, 2, 3]},
    f"{HOME}/news/": {"spring": [0, 1, 2], "storm": [2], "festival": [2, 3]},
}
# The same for a page's hrefs.
HREFS = {
    f"{HOME}/news/summer": {"/visit/cabins": [0, 1], "//regatta.example/": [0, 1, 2]},
    f"{HOME}/visit/beaches": {"/visit/cabins": [0, 1, 2, 3], "//sailing.example/": [2, 3]},
    f"{HOME}/visit/ferries": {"//railway.example/": [2]},
}
# A page's title, or a sentence under its text, from that edition on.
TITLES = {f"{HOME}/nature/reeds": {1: "Reeds and rushes"}}
NOTES = {
    f"{WEATHER}/vorhersage/wind": {2: "Heute weht es stark.", 3: "Der Wind lässt nach.", 4: "Es ist windstill."},
    f"{WEATHER}/vorhersage/regen": {2: "Am Abend gibt es Schauer.", 4: "Es bleibt trocken."},
    f"{SHOP}/gear/tents": {3: "A tent for two costs $120.", 4: "A tent for two costs $95."},
}


def listed(usual: list[str], changing: dict[str, list[int]], edition: int) -> list[str]:
    """From an entry of TOPICS or HREFS."""
    return [name for name in dict.fromkeys([*usual, *changing]) if edition in changing.get(name, [edition])]


def latest(versions: dict[int, str], edition: int) -> str | None:
    """From an entry of TITLES or NOTES."""
    return next((versions[since] for since in range(edition, -1, -1) if since in versions), None)
