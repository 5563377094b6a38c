"""The filters of a recommendation, as options of a command."""

from collections.abc import Iterable
from itertools import islice

import click

from rageear.cli.options import pairs


class WithFilters(click.Command):
    """Each filter is an option too. The store's ontology names them, so any is let through."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, self.as_filters(ctx, args))

    def as_filters(self, ctx: click.Context, args: list[str]) -> list[str]:
        """The arguments, with ``--filter`` in place of each option that the command lacks."""
        options = [p for p in self.get_params(ctx) if isinstance(p, click.Option)]
        takes_value = {name: not option.is_flag for option in options for name in option.opts}
        rest, rewritten = iter(args), []
        for argument in rest:
            name, sign, value = argument.partition("=")
            if argument == "--":
                rewritten += [argument, *rest]
            elif name in takes_value or not name.startswith("--"):
                rewritten += [argument, *islice(rest, takes_value.get(argument, False))]
            elif values := [value] if sign else list(islice(rest, 1)):
                rewritten += ["--filter", f"{name[2:]}={values[0]}"]
            else:
                raise click.UsageError(f"{name} is no option, and as a filter it needs a value.")
        return rewritten

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        from rageear.schema import Schema

        filters = Schema.load(None).fields.filters().values()
        with formatter.section("Built-in filters (`rageear fields` lists a store's own too)"):
            formatter.write_dl([(f"--{f.name.replace('_', '-')}", f.description) for f in filters])


def _by_name(_: click.Context, __: click.Parameter, given: Iterable[str]) -> dict[str, list[str]]:
    filters: dict[str, list[str]] = {}
    for argument in given:
        ((name, value),) = pairs([argument], "level=Master").items()
        filters.setdefault(name, []).append(value)
    return filters


filter_option = click.option(
    "--filter",
    "filters",
    multiple=True,
    metavar="NAME=VALUE",
    callback=_by_name,
    help="The same as --NAME VALUE. Repeat a filter to accept any of its values.",
)
