"""Print users' text so that it stays text in a terminal."""

import json
import re
from collections.abc import Sequence

import click

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    return _CONTROL.sub("\ufffd", text)


def say(text: str = "", *, err: bool = False, bold: bool = False, dim: bool = False) -> None:
    click.secho(printable(text), err=err, bold=bold or None, dim=dim or None)


def say_json(value: object) -> None:
    click.echo(json.dumps(value, ensure_ascii=False, indent=2).encode(errors="replace"))


def say_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    lines = [[" ".join(cell.split()) for cell in row] for row in (header, *rows)]
    widths = [min(max(map(len, column)), 60) for column in zip(*lines, strict=True)]
    texts = ["  ".join(map(str.ljust, line, widths, strict=True)).rstrip() for line in lines]
    say(texts[0], bold=True)
    if rows:
        say("\n".join(texts[1:]))
