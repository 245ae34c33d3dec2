"""Answers the questions about a census: in all, by suffix and over time."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from linklake.analysis.wording import count
from linklake.lake.catalog import Connection, literal, statement
from linklake.outputs.report.census_questions import MARKETS, QUESTIONS, Question

Execute = Callable[..., Connection]  # of a catalog, or of a notebook's connection
TOP, TOP_AGENTS, SUFFIXES, CENSUSES = 15, 30, 6, 8
OTHERS = "others"
HAS_CENSUS = "(settings ->> 'census') = 'true' and kind in ('crawl', 'full')"


@dataclass
class Tally:
    """The domains with each answer, among the `total` whose answer is known."""

    total: int
    domains: Counter[str]

    def share(self, answer: str) -> float:
        return self.domains[answer] / self.total


@dataclass
class Shares:
    """`answers` are the commonest of `different` ones. A suffix or a census in which none is known has no tally."""

    question: Question
    listed: int  # all domains, whether their answer is known or not
    answers: list[str]
    different: int
    overall: Tally
    by_suffix: dict[str, Tally]
    over_time: dict[str, Tally]

    @property
    def caption(self) -> str:
        if not self.overall.total:
            return f"There are no domains {self.question.among}."
        words = [f"Of the {count(self.overall.total, 'domain')} {self.question.among}."]
        words.append(self.question.about if self.answers else "None was found.")
        if self.different > len(self.answers):
            words.append(f"The commonest {len(self.answers)} of {self.different:,} are shown.")
        return " ".join(filter(None, words))


def census_settings(execute: Execute) -> tuple[bool, bool]:
    """Whether the crawl that the view `census` shows had --census, and whether it was a census alone."""
    ((has_census, alone),) = execute(f"""
        select bool_or({HAS_CENSUS}), bool_or((settings ->> 'only_census') = 'true')
        from crawls where crawl_id = (from _last_given)
    """).fetchall()
    return bool(has_census), bool(alone)


def answers_sql(census: str = "census") -> str:
    markets = {name: ", ".join(map(literal, categories)) for name, categories in MARKETS.items()}
    return statement("outputs/report/census_answers", census=census, **markets).strip()


def census_shares(execute: Execute, census: str = "census", history: bool = True) -> dict[str, Shares]:
    """By question. Earlier censuses count only the domains of this one, so that another list does not skew a trend."""
    listed = _store_answers(execute, "_census_now", census)
    top = statement("outputs/report/census_top", top=TOP, agents=TOP_AGENTS)
    execute(f"create or replace temp table _census_top as {top}")
    answers, different = defaultdict(list), Counter[str]()
    for name, answer, _, number in execute("from _census_top order by domains desc, answer").fetchall():
        answers[name].append(answer)
        different[name] = number
    largest = "select suffix from _census_now where question = 'states' group by 1 order by count(*) desc, 1 limit ?"
    suffixes = [suffix for (suffix,) in execute(largest, [SUFFIXES]).fetchall()]
    now = _tallies(execute, "_census_now", suffixes)
    over_time = _over_time(execute) if history else {}
    return {
        name: Shares(
            question,
            listed,
            answers[name],
            different[name],
            _sum(list(now[name].values())),
            {suffix: now[name][suffix] for suffix in [*suffixes, OTHERS] if suffix in now[name]},
            {when: tallies[name][OTHERS] for when, tallies in over_time.items() if tallies[name]},
        )
        for name, question in QUESTIONS.items()
    }


def _over_time(execute: Execute) -> dict[str, dict[str, dict[str, Tally]]]:
    """One census at a time, so that memory does not grow with their number."""
    *earlier, (_, newest) = execute(f"""
        from (
            select crawl_id, strftime(started_at, '%Y-%m-%d') || ', crawl ' || crawl_id from crawls
            where {HAS_CENSUS} and kind = 'crawl' order by crawl_id desc limit {CENSUSES}
        ) order by crawl_id
    """).fetchall()
    found = {}
    for crawl_id, when in earlier:
        _store_answers(execute, "_census_then", f"_census([{crawl_id}])")
        found[when] = _tallies(execute, "(from _census_then semi join _census_now using (domain))", [])
    return found | {newest: _tallies(execute, "_census_now", [])}


def _store_answers(execute: Execute, table: str, census: str) -> int:
    """Returns the number of domains."""
    execute(f"create or replace temp table _census_wide as {answers_sql(census)}")
    execute(f"""
        create or replace temp table {table} as
        unpivot _census_wide on {", ".join(QUESTIONS)} into name question value answers
    """)
    return int(execute("select count(*) from _census_wide").fetchall()[0][0])


def _tallies(execute: Execute, answers: str, suffixes: list[str]) -> dict[str, dict[str, Tally]]:
    """By question and suffix."""
    found: dict[str, dict[str, Tally]] = {name: {} for name in QUESTIONS}
    counts = execute(statement("outputs/report/census_counts", answers=answers), {"suffixes": suffixes})
    for name, suffix, answer, domains in counts.fetchall():
        tally = found[name].setdefault(suffix, Tally(0, Counter()))
        if answer is None:
            tally.total = domains
        else:
            tally.domains[answer] = domains
    return found


def _sum(tallies: list[Tally]) -> Tally:
    return Tally(sum(tally.total for tally in tallies), sum((tally.domains for tally in tallies), Counter()))
