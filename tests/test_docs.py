"""The manual's examples run, on a copy of the demo, and its reference tables are complete."""

import re
import shlex
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from rageear.cli import main
from rageear.functions import SIGNATURES
from rageear.querying import library

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
NEED_ONLY_THE_DEMO = {"recommend", "query", "update", "validate", "status", "history", "check"}


def blocks(*languages):
    return [
        pytest.param(match[1], id=f"{page.name}:{text.count(chr(10), 0, match.start()) + 1}")
        for page in PAGES
        if page.name != "tutorial.md"  # test_tutorial.py runs its blocks, in order
        for text in [page.read_text(encoding="utf-8")]
        for match in re.finditer(rf"^```(?:{'|'.join(languages)})\n(.*?)^```", text, re.M | re.S)
    ]


@pytest.fixture
def in_demo(university, monkeypatch, tmp_path):
    monkeypatch.setenv("RAGEEAR_STORE", str(university.versions.root))
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("sparql", blocks("sparql"))
def test_sparql_examples_have_an_effect(university, sparql):
    if re.search(r"^(INSERT|DELETE)", sparql, re.M):
        assert university.update(sparql).version
    else:
        assert university.query(sparql)


@pytest.mark.parametrize("code", blocks("python"))
def test_python_examples_run(in_demo, code, capsys):
    exec(code, {})

    assert capsys.readouterr().out or "print(" not in code


@pytest.mark.parametrize(
    "script", [b for b in blocks("sh", "console") if "rageear " in b.values[0]]
)
def test_commands_run_or_at_least_parse(in_demo, script):
    """A command that needs the reader's own files or a server is checked for its options."""
    for line in re.findall(r"^(?:\$ )?(?:\S*/)?rageear (.*)", script.replace("\\\n", " "), re.M):
        name, *arguments = shlex.split(re.split(r" [|>&] ", line + " ")[0], comments=True)
        if name in NEED_ONLY_THE_DEMO and "--store" not in arguments:
            result = CliRunner().invoke(main, [name, *arguments])
            assert result.exit_code == 0, (line, result.output)
        elif not name.startswith("-"):
            command = main.commands[name]
            rewrite = getattr(command, "as_filters", lambda _, arguments: arguments)
            context = click.Context(command)
            command.make_parser(context).parse_args(rewrite(context, arguments))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in {re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings}


def test_every_function_query_command_and_page_is_documented():
    manual = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)
    names = [
        *(f"`{signature}`" for signature in SIGNATURES.values()),
        *(f"`{query.name}`" for query in library.for_stewards()),
        *(f"rageear {name}" for name in main.commands),
        *(f"(docs/{page.name})" for page in PAGES[2:]),
    ]

    assert [name for name in names if name not in manual] == []
