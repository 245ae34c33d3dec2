import argparse
import textwrap

from linklake.analysis.connection import AnalysisCatalog
from linklake.analysis.dictionary import relations
from linklake.cli.output import say
from linklake.lake.catalog import open_database
from linklake.lake.layout import Lake

EXAMPLE = "linklake tables"


def declare(parser: argparse.ArgumentParser) -> None:
    pass


def run(arguments: argparse.Namespace) -> None:
    catalog = AnalysisCatalog(Lake(arguments.lake).check(), open_database())
    for table in catalog.retrying(lambda: list(relations(catalog))):
        columns = textwrap.fill(", ".join(table.names), 100, initial_indent="  ", subsequent_indent="  ")
        say(f"{table.name}: a row is {table.grain}.\n{columns}\n")
    say("changes_between(OLD, NEW): `changes` for any two crawls.")
