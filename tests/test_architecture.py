"""Imports point one way, and the architecture page names every part."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parents[1]
PARTS = {p.stem: p for p in (ROOT / "rageear").iterdir() if not p.name.startswith(("_", "py."))}
MODULES = {
    ".".join([*package, *file.relative_to(ROOT).with_suffix("").parts]).removesuffix(
        ".__init__"
    ): file
    for folder, package in (("rageear", []), ("endpoint", ["rageear"]))
    for file in (ROOT / folder).rglob("*.py")
}


def imported(source):
    """The modules that a source imports anywhere: in functions and for types alone, too."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom):
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in MODULES else node.module for name in names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


IMPORTS = {name: set(imported(file.read_text("utf-8"))) for name, file in MODULES.items()}


def part_of(module):
    return module.split(".")[1] if module.startswith("rageear.") else None


def imports_of(part):
    return {name for module, names in IMPORTS.items() if part_of(module) == part for name in names}


def test_an_import_for_types_alone_is_seen():
    source = "if TYPE_CHECKING:\n    from rageear.schema import Schema"

    assert list(imported(source)) == ["rageear.schema"]


def test_no_modules_import_each_other():
    order = list(TopologicalSorter(IMPORTS).static_order())

    assert order.index("rageear.querying.execute") < order.index("rageear.snapshot")


def test_no_parts_import_each_other():
    uses = {part: set(map(part_of, imports_of(part))) - {part} for part in [*PARTS, "endpoint"]}

    order = list(TopologicalSorter(uses).static_order())

    assert order.index("store") < order.index("writing") < order.index("api")


def test_only_the_command_reaches_for_the_server():
    web = ("flask", "rageear.endpoint")

    assert [part for part in PARTS if any(n.startswith(web) for n in imports_of(part))] == ["cli"]


def test_the_architecture_page_names_every_part():
    page = (ROOT / "docs" / "architecture.md").read_text("utf-8")

    assert [path.name for path in PARTS.values() if f"rageear/{path.name}" not in page] == []
