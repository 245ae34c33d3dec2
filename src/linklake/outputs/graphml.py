"""The page, host or domain graph, for Gephi and its kin."""

from pathlib import Path

from linklake.lake.catalog import Catalog

# Each has a query for the nodes and one for the edges. Further columns become attributes.
OF_PAGES = (
    "select url, title, status, depth, pagerank from pages left join page_ranks using (url)",
    "select source_url, target_url, count(*) as weight from links "
    "where kind in ('a', 'redirect') and target_url in (select url from pages) group by all",
)
OF_HOSTS = (  # or of domains
    "from (select {unit}, count(*) as pages from pages group by {unit}) full join {ranks} using ({unit}) "
    "full join (select distinct unnest([source_{unit}, target_{unit}]) as {unit} from {unit}_links) using ({unit})",
    "select source_{unit}, target_{unit}, links as weight from {unit}_links",
)
TYPES = {"VARCHAR": "string", "BOOLEAN": "boolean", "DOUBLE": "double"}  # any other is a whole number
ROWS_AT_ONCE = 50_000
HEAD = '<?xml version="1.0" encoding="utf-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
AS_XML = r"""
    create or replace temp macro _as_xml(value) as
    regexp_replace(value::varchar, '[\x00-\x1f\x{fffe}\x{ffff}]', ' ', 'g')
        .replace('&', '&amp;').replace('<', '&lt;').replace('>', '&gt;').replace('"', '&quot;')
"""


def write_graphml(catalog: Catalog, unit: str, path: Path) -> list[str]:
    """Row by row, so that the graph need not fit in memory."""
    ranks = None if unit == "page" else _ranks(catalog, unit)
    nodes, edges = (query.format(unit=unit, ranks=ranks) for query in (OF_HOSTS if ranks else OF_PAGES))
    _write(catalog, nodes, edges, path)
    is_estimated = ranks and catalog.rows(f"select 1 from {ranks} where harmonic_estimated limit 1")
    return ["The graph is large, so harmonic is an estimate."] if is_estimated else []


def _write(catalog: Catalog, nodes: str, edges: str, path: Path) -> None:
    catalog.connection.execute(AS_XML)
    keys, elements = "", []
    for tag, ends, query in (("node", ["id"], nodes), ("edge", ["source", "target"], edges)):
        rows = catalog.query(query)
        names, data = rows.columns[: len(ends)], ""
        for name, kind in list(zip(rows.columns, map(str, rows.types), strict=True))[len(ends) :]:
            keys += f'<key id="{name}" for="{tag}" attr.name="{name}" attr.type="{TYPES.get(kind, "long")}"/>\n'
            data += f"""'<data key="{name}">' || _as_xml({name}) || '</data>', """  # concat passes over null
        attributes = "".join(f"""' {end}="', _as_xml({name}), '"', """ for end, name in zip(ends, names, strict=True))
        line = f"concat('<{tag}', {attributes} '>', {data} '</{tag}>', chr(10))"
        elements.append(f"select {line} from ({query} order by {', '.join(names)})")
    with path.open("w", encoding="utf-8") as file:
        file.write(f'{HEAD}{keys}<graph edgedefault="directed">\n')
        for query in elements:
            for batch in catalog.query(query).arrow(ROWS_AT_ONCE):
                file.writelines(batch[0].to_pylist())
        file.write("</graph>\n</graphml>\n")


def _ranks(catalog: Catalog, unit: str) -> str:
    """A relation's name. The lake's own may lack the measures, as after --no-ranks."""
    if catalog.rows(f"select 1 from {unit}_ranks where community is not null limit 1"):
        return f"{unit}_ranks"
    from linklake.analysis.ranks import rank_hosts_and_domains

    for table, rows in rank_hosts_and_domains(catalog).items():
        catalog.connection.register(f"_fresh_{table.name}", rows)
    return f"_fresh_{unit}_ranks"
