"""RAGEAR recommends university courses from what their lecturers said."""

import os
from typing import TYPE_CHECKING

from rageear._version import VERSION
from rageear.errors import RageearError

if TYPE_CHECKING:
    from rageear.api import University

__all__ = ["RageearError", "open"]
__version__ = VERSION


def open(path: str | os.PathLike[str] | None = None) -> University:
    """The store at ``path``, else at ``RAGEEAR_STORE``, else at ``./rageear-store``.

    A store that does not exist yet is made by its first write.
    """
    from rageear.api import University  # keeps `rageear --help` quick

    return University(path)
