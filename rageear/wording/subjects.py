"""Tell which subject's code a name stands for: "Computer Science" may be CS, CMPSC or COMPSCI."""

from collections.abc import Iterable, Sequence

from rageear.wording.phrases import Atoms, key

_SMALL = {"and", "&", "of", "the", "/", "-", "'", "s", "a", "o"}
"""These may stand inside a name, and its code need not have them. "Chicana/o" has two."""
_LONGEST_NAME = 8


def name_at(atoms: Atoms, first: int) -> tuple[int, list[str]]:
    """Where the capitalised words from here on stop, and their keys."""
    stop = first
    while stop - first < _LONGEST_NAME and (
        (atoms[stop].istitle() and len(atoms[stop]) > 1) or (stop > first and atoms[stop] in _SMALL)
    ):
        stop += 1
    is_whole = stop > first and atoms[stop - 1] not in _SMALL
    return stop, [key(word) for word in atoms.texts[first:stop] if word not in _SMALL] * is_whole


def short_for(name: Sequence[str], subjects: Iterable[str]) -> list[str]:
    """Those that may be short for the name, or that it is short for. The likeliest is first."""

    def fits(subject: str) -> bool:
        if len(name) > 1:
            return any(_takes_from_each(subject, words) for words in _shortened(name))
        (word,) = name
        is_start = word.startswith(subject) or subject.startswith(word)
        least = 3 if is_start else 4
        return min(len(subject), len(word)) >= least and (
            is_start or _takes_from_each(subject, name)
        )

    return sorted(filter(fits, subjects), key=lambda s: (not name[0].startswith(s), -len(s), s))


def _shortened(name: Sequence[str]) -> list[Sequence[str]]:
    """A code may leave out a later word of a long name: "Civil and Environmental Engineering"."""
    without = ([*name[:n], *name[n + 1 :]] for n in range(1, len(name)) if len(name) > 2)
    return [name, *without]


def _takes_from_each(letters: str, words: Sequence[str]) -> bool:
    """Whether they are each word's initial and some more of its letters, in order."""
    if not (letters and words) or letters[0] != words[0][0]:
        return not (letters or words)
    rest, taken = iter(words[0][1:]), 1
    while not _takes_from_each(letters[taken:], words[1:]):
        if taken == len(letters) or letters[taken] not in rest:
            return False
        taken += 1
    return True
