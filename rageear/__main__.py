"""``python -m rageear``."""

from rageear.cli import main

main(prog_name="rageear")
