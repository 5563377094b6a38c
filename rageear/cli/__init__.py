"""The ``rageear`` command. Commands import what they need when they run, so help comes at once."""

import atexit
import gc
import logging
import pkgutil
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import click

from rageear import __version__
from rageear.cli.output import printable
from rageear.errors import InvalidData, RageearError

INVALID_DATA = 1
FAILED = 2


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        """The one place where errors become messages and exit codes."""
        try:
            with _logging_shown(), _less_garbage_collection():
                return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (RageearError, OSError) as error:
            click.echo(printable(str(error)), err=True)
            ctx.exit(INVALID_DATA if isinstance(error, InvalidData) else FAILED)


@contextmanager
def _logging_shown() -> Iterator[None]:
    logger, handler = logging.getLogger("rageear"), logging.StreamHandler()
    level = logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)


@contextmanager
def _less_garbage_collection() -> Iterator[None]:
    """A command's objects mostly live to its end. Searching them for cycles took a fifth of it."""
    thresholds = gc.get_threshold()
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    try:
        yield
    finally:
        gc.freeze()  # With the next line, this ages all objects, so that no search starts now.
        gc.unfreeze()
        gc.set_threshold(*thresholds)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="rageear")
def main() -> None:
    """Recommend university courses from what their lecturers said.

    Start with `rageear demo`. The exit code is 1 for invalid data and 2 for any other failure.
    """


for _module in pkgutil.iter_modules(__path__):
    for _command in vars(import_module(f"{__name__}.{_module.name}")).values():
        if isinstance(_command, click.Command):
            main.add_command(_command)
