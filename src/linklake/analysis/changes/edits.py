"""The edits between two versions of a page: its changed fields, blocks of text, links and records."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from linklake.analysis.changes.alignment import differing_runs, take_alike, take_pairs, the_rest
from linklake.analysis.changes.noise import noise_of, noise_of_urls, without_numbers, without_times
from linklake.urls.normalize import host_of, normalize
from linklake.urls.parameters import Parameters

FACTS = ("status", "redirect", "title", "description", "h1", "canonical", "noindex", "file")
QUOTED = re.compile(r"[?&](?:subject|body|text)=.*", re.I)


class Item(NamedTuple):
    """A link's text and target, or an extractor's name and record."""

    part: str
    name: str | None
    value: str
    in_menu: bool = False


@dataclass
class Version:
    """`items` may leave out what the other version has too. `body_hash` is None if the body was not read."""

    url: str
    facts: dict[str, str | None]
    content_type: str | None = None
    body_hash: str | None = None
    main_hash: str | None = None
    text: str | None = None
    menu_text: str | None = None
    fields: dict[str, list[str]] | None = None
    selectors: dict[str, str] | None = None
    app_links: list[dict[str, str]] | None = None
    items: list[Item] = field(default_factory=list)
    day: date = date.max  # of its fetch

    def mapped(self, url_map: Mapping[str, str]) -> "Version":
        """With each URL's beginning replaced, as by the macro `_mapped`."""
        prefixes = re.compile("|".join(map(re.escape, sorted([*url_map, *url_map.values()], key=len, reverse=True))))

        def apply(text: str) -> str:
            return prefixes.sub(lambda prefix: url_map.get(prefix[0], prefix[0]), text)

        return replace(
            self,
            url=apply(self.url),
            facts={name: value and apply(value) for name, value in self.facts.items()},
            text=self.text and apply(self.text),
            menu_text=self.menu_text and apply(self.menu_text),
            fields={name: list(map(apply, values)) for name, values in (self.fields or {}).items()},
            items=[item._replace(name=item.name and apply(item.name), value=apply(item.value)) for item in self.items],
        )


class Edit(NamedTuple):
    part: str
    name: str | None
    before: str | None
    after: str | None
    in_menu: bool = False
    noise: str | None = None


def edits_between(old: Version, new: Version) -> list[Edit]:
    """What an error page says is no edit, and neither is what only one of two crawls has read."""
    is_answer = old.facts["status"] == new.facts["status"] == "200"
    is_read_alike = (old.body_hash is None) == (new.body_hash is None) or old.content_type != new.content_type
    edits = list(_fact_edits(old, new, FACTS if is_answer and is_read_alike else FACTS[:2]))
    if is_answer and old.body_hash and new.body_hash and old.body_hash != new.body_hash:
        edits = [
            *_field_edits(old, new),
            *edits,
            *_text_edits(old, new),
            *_link_edits(old, new),
            *_app_link_edits(old, new),
            *_record_edits(old, new),
        ]
    return sorted(edits, key=attrgetter("in_menu"))


def _fact_edits(old: Version, new: Version, parts: tuple[str, ...]) -> Iterator[Edit]:
    for part in parts:
        before, after, noise = old.facts[part], new.facts[part], None
        if before != after:
            if before and after and part in ("redirect", "canonical"):
                noise = noise_of_urls(before, after, host_of(after) == host_of(new.url))
            elif before and after and part in ("title", "description", "h1"):
                noise = noise_of(before, after, new.day)
            yield Edit(part, None, before, after, noise=noise)


def _field_edits(old: Version, new: Version) -> Iterator[Edit]:
    """Those that both have by the same selector. They were asked for, so they are never noise."""
    before, after = old.fields or {}, new.fields or {}
    for name in sorted(before.keys() & after.keys()):
        is_corrected = old.selectors and new.selectors and old.selectors.get(name) != new.selectors.get(name)
        if before[name] != after[name] and not is_corrected:
            yield Edit("field", name, " | ".join(before[name]) or None, " | ".join(after[name]) or None)


def _text_edits(old: Version, new: Version) -> Iterator[Edit]:
    if old.text is None or new.text is None:  # its file is damaged
        yield from [Edit("text", None, None, None)] if old.main_hash != new.main_hash else []
        return
    old_blocks, new_blocks = old.text.splitlines(), new.text.splitlines()
    menus = {None, *(old.menu_text or "").splitlines(), *(new.menu_text or "").splitlines()}
    labels = {block: label for label, block in pairwise(new_blocks) if label not in menus}
    for old_run, new_run in differing_runs(old_blocks, new_blocks):
        for before, after in _paired_blocks(old_blocks[old_run], new_blocks[new_run]):
            in_menu = old.main_hash == new.main_hash or (before in menus and after in menus)
            context = () if in_menu else (new.day, labels.get(after or "", ""))  # a page's frame announces nothing
            noise = noise_of(before, after, *context) if before and after else None
            yield Edit("text", None, before, after, in_menu, noise)


def _paired_blocks(old: list[str], new: list[str]) -> list[tuple[str | None, str | None]]:
    """In the order of the new text, after those that were removed."""
    places: dict[str | None, int] = {block: place for place, block in enumerate(new)}
    take_pairs(old, new, str)
    pairs = take_pairs(old, new, without_times) + take_pairs(old, new, without_numbers) + take_alike(old, new)
    return sorted([*pairs, *the_rest(old, new)], key=lambda pair: places.get(pair[1], -1))


def _link_edits(old: Version, new: Version) -> Iterator[Edit]:
    before, after = ([_respelled(link, host_of(side.url)) for link in _items(side, "link")] for side in (old, new))
    for edit in _retargeted(before, after):
        if edit.before and edit.after:
            edit = edit._replace(noise=noise_of_urls(edit.before, edit.after, host_of(edit.after) == host_of(new.url)))
        yield edit


def _app_link_edits(old: Version, new: Version) -> Iterator[Edit]:
    """A button that shares the page quotes it. An edit of that text is the page's, and says nothing of the link."""
    if old.app_links is not None and new.app_links is not None:
        before, after = (
            [Item("link", each["text"], QUOTED.sub("", each["target"]), each["region"] != "main") for each in links]
            for links in (old.app_links, new.app_links)
        )
        yield from _retargeted(before, after)


def _retargeted(before: list[Item], after: list[Item]) -> Iterator[Edit]:
    """A link that has only another text is an edit of the text."""
    before, after = list(dict.fromkeys(before)), list(dict.fromkeys(after))
    take_pairs(before, after, lambda link: link)
    take_pairs(before, after, attrgetter("name", "value"))
    pairs = take_pairs(before, after, lambda link: link.name or link.value.partition("?")[0])
    take_pairs(before, after, attrgetter("value"))
    pairs += take_pairs(before, after, lambda link: link.value.partition("?")[0])
    pairs += take_pairs(before, after, attrgetter("name", "in_menu"))  # those without a text, as forms and images
    yield from (Edit("link", other.name, one.value, other.value, one.in_menu and other.in_menu) for one, other in pairs)
    yield from (Edit("link", link.name, link.value, None, link.in_menu) for link in before)
    yield from (Edit("link", link.name, None, link.value, link.in_menu) for link in after)


def _record_edits(old: Version, new: Version) -> Iterator[Edit]:
    before, after = _items(old, "record"), _items(new, "record")
    take_pairs(before, after, lambda record: record)
    keys: list[Callable[[Item], object]] = [lambda r: (r.name, without_numbers(r.value)), attrgetter("name")]
    pairs = [pair for key in keys for pair in take_pairs(before, after, key)]
    yield from (Edit("record", one.name, one.value, other.value) for one, other in pairs)
    yield from (Edit("record", record.name, record.value, None) for record in before)
    yield from (Edit("record", record.name, None, record.value) for record in after)


def _items(version: Version, part: str) -> list[Item]:
    return [item for item in version.items if item.part == part]


def _respelled(link: Item, host: str) -> Item:
    """Another version of linklake may have kept a tracking parameter.

    On another host, a fragment may say whom a payment is for. A site's own are often generated.
    """
    url, _, fragment = link.value.partition("#")
    url = normalize(url, parameters=Parameters(keeps_session_ids=True)) or url
    return link._replace(value=f"{url}#{fragment}" if fragment and host_of(url) != host else url)
