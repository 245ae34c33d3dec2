"""Private names of the HTTP libraries are used in two files, and the installed versions still have them."""

import ast
import http.client
import inspect
from importlib.metadata import requires, version
from pathlib import Path

import urllib3

from linklake.fetch.http import chains, connection

UNDOCUMENTED = {"pool_classes_by_scheme", "ConnectionCls", "connection_pool_kw", "__new__", "__dict__"}
LIBRARIES = {"requests", "urllib3"}


def private_names(path):
    """The private names that a file takes from elsewhere, if it imports an HTTP library."""
    nodes = list(ast.walk(ast.parse(path.read_text())))
    imported = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    imported |= {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    if not LIBRARIES & {name.partition(".")[0] for name in imported}:
        return set()
    attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
    own = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    own |= {node.attr for node in attributes if isinstance(node.ctx, ast.Store)}
    used = {node.attr for node in attributes}
    return {name for name in used - own if name[0] == "_" and name[1] != "_"} | (used & UNDOCUMENTED)


def test_two_files_use_private_names_and_give_the_reason_for_each():
    found = {path.name: private_names(path) for path in Path(connection.__file__).parent.glob("*.py")}
    assert {name for name, names in found.items() if names} == {"connection.py", "chains.py"}
    for module in (connection, chains):
        assert all(f"`{name}`" in module.__doc__ for name in found[Path(module.__file__).name])


def test_the_libraries_still_have_the_private_names():
    plain, tls = urllib3.connection.HTTPConnection, urllib3.connection.HTTPSConnection
    # Were `_new_conn` renamed, its override would be skipped without an error, and the address check with it.
    assert all("self._new_conn()" in inspect.getsource(cls.connect) for cls in (plain, tls))
    assert plain("a.test.")._dns_host == "a.test."
    assert callable(http.client.HTTPResponse._read_status)
    connection.use_own_connections(manager := urllib3.PoolManager())
    made = [type(manager.connection_from_url(f"{scheme}://a.test")._new_conn()) for scheme in ("http", "https")]
    assert made == [connection.Connection, connection.TlsConnection]


def test_no_urllib3_is_allowed_that_is_newer_than_the_tested_one():
    major, minor = map(int, version("urllib3").split(".")[:2])
    [requirement] = [line for line in requires("linklake") if line.startswith("urllib3")]
    assert f"<{major}.{minor + 1}" in requirement
