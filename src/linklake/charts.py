"""What the notebooks draw with. These names are kept compatible, so a copied notebook keeps working."""

from linklake.demo.lake import your_lake_or_demo
from linklake.outputs.report.notebook import (
    Census,
    bars,
    communities,
    domain_graph,
    lifetimes,
    sentences,
    stacked_bars,
    table,
)
from linklake.outputs.report.notebook_heading import heading
from linklake.outputs.report.notebook_rows import rows

__all__ = [
    "Census",
    "bars",
    "communities",
    "domain_graph",
    "heading",
    "lifetimes",
    "rows",
    "sentences",
    "stacked_bars",
    "table",
    "your_lake_or_demo",
]
