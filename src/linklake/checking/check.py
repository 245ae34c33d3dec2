"""A check from start to end: crawl ─► audit ─► locate."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from linklake.analysis.audit.findings import Findings
from linklake.analysis.audit.rulebook import SEVERITIES, rules
from linklake.analysis.audit.skips import Skips
from linklake.analysis.connection import open_catalog
from linklake.analysis.hints import about_parameters
from linklake.analysis.site_results import in_words
from linklake.analysis.wording import count
from linklake.checking.crawl import crawl
from linklake.checking.formats import Result
from linklake.checking.places import as_shown, file_name, located
from linklake.checking.target import FolderSpec, check_spec
from linklake.credentials import Credentials
from linklake.errors import UsageError
from linklake.fetch.build_folder import BuildFolder
from linklake.lake.catalog import statement
from linklake.lake.layout import Lake
from linklake.settings import CheckSettings
from linklake.urls.parameters import Parameters

NOT_CHECKED = {
    "cut": "Not read in full: {urls}, such as {one}.",
    "sitemap": "Not read as a sitemap: {urls}, such as {one}.",
    "unverified": "Could not be verified: {urls}, such as {one}.",
    "anchors": "Not checked: the anchors of {urls} on other sites, behind a sign-in or run by scripts, such as {one}.",
    "beside": "Not checked: {urls} on the site but outside the folder, such as {one}. See --check-external.",
    "private_address": "Not checked: {urls} on a private network, such as {one}. See --allow-private.",
    "scope": "Not checked: {urls} on other sites. See --check-external, and for a folder --base-url.",
}


@contextmanager
def check(
    target: str, settings: CheckSettings, secrets: Credentials, is_kept: bool
) -> Iterator[tuple[Findings, Result]]:
    try:
        spec = check_spec(target, settings, secrets.logins)
        crawl_id = crawl(spec, secrets, is_kept)
    except PermissionError as error:
        raise UsageError(f"Cannot use {error.filename}: {error.strerror}. Check its permissions.") from None
    folder = spec.folder if isinstance(spec, FolderSpec) else None
    applied = [rule.name for rule in rules() if settings.all_rules or rule.about == "links"]
    if folder:  # whose 404.html is what its host answers for a missing page
        applied.remove("soft_404")
    catalog = open_catalog(Lake(settings.lake))
    with catalog.connection:
        name_of = partial(file_name, folder) if folder else None
        findings = Findings(
            catalog, skips=Skips.of(settings)._replace(as_shown=as_shown), only=applied, name_of=name_of
        )
        found, skipped = located(findings, folder, Path(target), Parameters.of(spec.settings)), findings.skipped
        hints = [] if folder else about_parameters(catalog, crawl_id)
        summary = [*hints, *skipped.lines(), _totals(findings, folder)]
        yield (
            findings,
            Result(list(_gaps(findings, settings.all_rules)), found, skipped.by_flag, skipped.fixed, summary),
        )


def _gaps(findings: Findings, all_rules: bool) -> Iterator[str]:
    if findings.unseen:
        yield f"Not seen: {in_words(findings.unseen)}."
    if findings.crawl_gap:
        yield findings.crawl_gap
    elif all_rules:
        yield from (f"Not checked: {rule['rule']}. {rule['why_not']}" for rule in findings.rules if rule["why_not"])
    for why, number, example in findings.catalog.execute(statement("checking/unchecked")).fetchall():
        words = NOT_CHECKED.get(why, "Not checked: {urls}, for the reason {why}.")
        yield words.format(urls=count(number, "URL"), one=as_shown(example), why=why)


def _totals(findings: Findings, folder: BuildFolder | None) -> str:
    urls = findings.catalog.execute("select url from pages where kind = 'html' and status = 200").fetchall()
    pages = {folder.find(url).file for (url,) in urls} if folder else urls  # a file may have several URLs
    severities = [each for each in SEVERITIES if any(rule["severity"] == each for rule in findings.rules)]
    return f"Checked {count(len(pages), 'page')}: {', '.join(count(findings.total((s,)), s) for s in severities)}."
