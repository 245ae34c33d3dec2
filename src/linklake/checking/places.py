"""A check's findings, each at its file and line."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from linklake.analysis.audit.findings import Findings
from linklake.analysis.audit.rulebook import rule_named
from linklake.checking.lines import Source, Wanted, first_lines
from linklake.checking.target import NO_BASE_URL
from linklake.fetch.build_folder import INDEX, BuildFolder, escaped
from linklake.lake.bodies import pages_with_bodies
from linklake.urls.parameters import Parameters

SOURCES = """
    create or replace temp table _sources as
    select url, kind, headers, content_hash from pages
    where content_hash is not null and url in (select url from _findings where target_url is not null)
"""
ROLES = {
    "broken_asset": "asset",
    "broken_link": "link",
    "hreflang_invalid": "hreflang",
    "hreflang_not_indexable": "hreflang",
    "image_alt_missing": "without_alt",
    "image_heavy": "asset",
    "internal_nofollow": "nofollow",
    "link_text_missing": "nameless",
}


class Located(NamedTuple):
    file: str  # for a site, the URL
    line: int  # 1 for a finding about the whole file
    rule: str
    severity: str
    detail: str
    url: str
    target_url: str | None


def located(findings: Findings, folder: BuildFolder | None, typed: Path, parameters: Parameters) -> list[Located]:
    """In the order of the files. `typed` is the folder as the user has named it."""
    rows = findings.catalog.execute("select rule, severity, detail, url, target_url from _findings").fetchall()
    wanted: defaultdict[str, set[Wanted]] = defaultdict(set)
    for rule, _, _, url, target in rows:
        wanted[url].update(filter(None, [_wanted(rule, target)]))
    findings.catalog.execute(SOURCES)
    lines: dict[tuple[str, Wanted | None], int] = {}
    for page in pages_with_bodies(findings.catalog, "_sources", ["body"]):
        if wanted[url := page["url"]]:
            source = Source(url, page["kind"], dict(page["headers"]), page["body"], parameters)
            lines |= {(url, link): line for link, line in first_lines(source, wanted[url]).items()}
    found = (
        Located(url, lines.get((url, _wanted(rule, target)), 1), rule, severity, detail, url, target)
        for rule, severity, detail, url, target in rows
    )
    return sorted((_in_folder(each, folder, typed) for each in found) if folder else found, key=lambda each: each[:5])


def _wanted(rule: str, target: str | None) -> Wanted | None:
    """The link that a finding is about. The target of another finding, such as a duplicate, is no link."""
    if target and rule.startswith("canonical_"):
        return Wanted(target, "canonical")
    return Wanted(target, ROLES.get(rule)) if target and rule_named(rule).per == "link" else None


def _in_folder(finding: Located, folder: BuildFolder, typed: Path) -> Located:
    target, detail = finding.target_url or finding.url, finding.detail
    if detail.endswith("status 404") and folder.covers(target) and (problem := _problem(folder, target)):
        detail += f" ({problem})"
    file = folder.find(finding.url).file if folder.covers(finding.url) else None
    file = file or (Path(INDEX) if finding.url == folder.base_url else None)
    return Located(
        str(typed / file) if file else finding.url,
        *finding[1:4],
        detail=as_shown(detail),
        url=as_shown(finding.url),
        target_url=finding.target_url and as_shown(finding.target_url),
    )


def _problem(folder: BuildFolder, url: str) -> str | None:
    found = folder.find(url)
    return _problem(folder, found.location) if found.location else found.problem


def file_name(folder: BuildFolder, url: str) -> str:
    """One name for all the URLs of a file, whatever --base-url is."""
    address, mark, fragment = url.partition("#")
    if not address.startswith(folder.base_url):
        return url
    file = folder.find(address).file
    return f"/{escaped(file.as_posix()) if file else address.removeprefix(folder.base_url)}{mark}{fragment}"


def as_shown(text: str) -> str:
    """Without --base-url, a folder's URLs are paths."""
    return text.replace(NO_BASE_URL, "/")
