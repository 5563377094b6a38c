"""Imports point one way, and the architecture page names every part."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parents[1]
PARTS = {p.stem: p for p in (ROOT / "rageear").iterdir() if not p.name.startswith(("_", "py."))}


def imported(node):
    """The dotted names that ``node`` imports when it runs."""
    if isinstance(node, ast.ImportFrom):
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
    elif isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imported(child)


def imports_of(part):
    files = PARTS[part].rglob("*.py") if PARTS[part].is_dir() else [PARTS[part]]
    return {name for file in files for name in imported(ast.parse(file.read_text("utf-8")))}


def test_no_parts_import_each_other():
    uses = {
        part: {name.split(".")[1] for name in imports_of(part) if name.startswith("rageear.")}
        for part in PARTS
    }

    order = list(TopologicalSorter({part: uses[part] - {part} for part in uses}).static_order())

    assert order.index("store") < order.index("writing") < order.index("api")


def test_only_the_command_reaches_for_the_server():
    web = ("flask", "rageear.endpoint")

    assert [part for part in PARTS if any(n.startswith(web) for n in imports_of(part))] == ["cli"]


def test_the_architecture_page_names_every_part():
    page = (ROOT / "docs" / "architecture.md").read_text("utf-8")

    assert [path.name for path in PARTS.values() if f"rageear/{path.name}" not in page] == []
