"""Help with a name that is not known."""

from collections.abc import Iterable
from difflib import get_close_matches

from rageear.messages import joined, message

_MOST = 12


def near(name: str, known: Iterable[str], *, choices: bool = True) -> str:
    """A sentence, after a space, with the known names closest to ``name``; empty if none helps."""
    spelled = {other.casefold(): other for other in sorted(known)}
    wanted = name.casefold()[:200]
    close = get_close_matches(wanted, spelled, n=5, cutoff=0.6)
    close += [key for key in spelled if len(wanted) > 2 and wanted in key and key not in close]
    if close:
        names = joined(message(" or "), (f'"{spelled[key]}"' for key in close[:5]))
        return message(" Did you mean %(names)s?", names=names)
    if choices and 0 < len(spelled) <= _MOST:
        names = ", ".join(f'"{other}"' for other in spelled.values())
        return message(" The choices are %(names)s.", names=names)
    return ""
