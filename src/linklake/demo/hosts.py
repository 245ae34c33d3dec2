"""The demo web's sites and their links. They form groups: travel, nature, water sports, and two that stand apart."""

from dataclasses import dataclass, field


@dataclass
class Site:
    host: str
    name: str
    lang: str
    sections: dict[str, list[str]]
    outside: dict[str, list[str]] = field(default_factory=dict)  # topic -> further hrefs on its page


def _small_site(name: str, section: str, **topics: str) -> Site:
    """Each topic comes with the sites that its page links to."""
    outside = {topic: [f"//{other}.example/" for other in others.split()] for topic, others in topics.items()}
    return Site(f"{name}.example", name.title(), "en", {section: list(topics)}, outside)


SITES = [
    Site(
        "www.lakeside.example",
        "Lakeside",
        "en",
        {
            "visit": ["beaches", "ferries", "camping", "parking"],
            "nature": ["herons", "otters", "reeds", "trout"],
            "de": ["baden", "boote", "zelten", "parken", "reiher", "schilf"],
            "news": ["spring", "summer", "autumn"],
        },
        {
            "ferries": ["//ferry.example/", "/timetable", "/visit/parking#fees", "/map.pdf"],
            "camping": ["//shop.lakeside.example/", "/visit/cabins", "/visit/beaches", "//hotel.example/"],
            "beaches": ["/visit/cabins", "//wetter.example/", "/visit/ferries"],
            "parking": ["//railway.example/", "//maps.example/"],
            "herons": ["//oiseaux.example/", "//wiki.example/Heron", "/nature/reeds"],
            "otters": ["/staff/rota", "/nature/trout", "//wiki.example/Otter"],
            "trout": ["/permits", "//pesca.example/", "/visit/ferries"],
            "summer": ["/visit/cabins", "/visit/beaches", "//regatta.example/"],
        },
    ),
    Site(
        "shop.lakeside.example",
        "Lakeside Shop",
        "en",
        {"gear": ["tents", "paddles", "lanterns"], "books": ["maps", "guides"]},
        {"tents": ["//www.lakeside.example/visit/camping", "/cart"], "maps": ["//maps.example/"]},
    ),
    Site(
        "ferry.example",
        "Lake Ferries",
        "en",
        {"routes": ["island", "lighthouse", "marsh"]},
        {"island": ["//www.lakeside.example/visit/ferries", "//wetter.example/"], "marsh": ["/old-routes"]},
    ),
    Site(
        "wetter.example",
        "Seewetter",
        "de",
        {"vorhersage": ["wind", "regen", "nebel", "eis"]},
        {"wind": ["//ferry.example/"], "eis": ["//www.lakeside.example/", "/archiv"]},
    ),
    Site(
        "oiseaux.example",
        "Oiseaux du lac",
        "fr",
        {"especes": ["cygnes", "canards", "grebes"]},
        {"cygnes": ["//www.lakeside.example/nature/herons", "//wiki.example/Swan"], "grebes": ["//wetlands.example/"]},
    ),
    Site(
        "pesca.example",
        "Pesca en el lago",
        "es",
        {"peces": ["truchas", "lucios"]},
        {"truchas": ["//wetlands.example/", "//wiki.example/Trout"], "lucios": ["//museum.example/"]},
    ),
    _small_site("hotel", "stay", rooms="www.lakeside maps", arrival="railway ferry"),
    _small_site("railway", "lines", connections="ferry hotel", stations="maps www.lakeside"),
    _small_site("wetlands", "projects", nesting="oiseaux atlas", streams="pesca museum wiki"),
    _small_site("museum", "halls", fossils="wiki atlas", feathers="oiseaux wetlands"),
    _small_site("sailing", "club", dinghies="regatta federation", moorings="rowing wetter"),
    _small_site("rowing", "crews", eights="regatta federation", sculls="sailing"),
    _small_site("regatta", "races", entries="sailing rowing", results="federation divers"),
    _small_site("divers", "dives", wrecks="sailing", courses="federation"),
    _small_site("choir", "concerts", carols="organ hymns"),
    _small_site("organ", "recitals", fugues="choir hymns"),
]
SEEDS = [f"http://{site.host}/" for site in SITES]
