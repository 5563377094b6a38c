"""How common words are in a language at large, from the tables of ``wordfreq``."""

import gzip
from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np

from rageear.ranking.aggregate import Floats, Indices


def zipf(words: Sequence[str], languages: Iterable[str]) -> list[float]:
    """Each word's highest frequency in any of the languages, or 0 if none of them has it.

    On the Zipf scale, 3 is once in a million words, and each 1 more is ten times as often.
    """
    wanted, highest = np.array(list(map(hash, words))), np.zeros(len(words))
    for keys, frequencies in filter(None, map(_table, languages)):
        places = np.minimum(keys.searchsorted(wanted), len(keys) - 1)
        highest = np.maximum(highest, frequencies[places] * (keys[places] == wanted))
    found: list[float] = highest.tolist()
    return found


@cache
def _table(language: str) -> tuple[Indices, Floats] | None:
    """The words' hashes in order, and their frequencies. wordfreq's own table takes 60 MB."""
    import msgpack
    import wordfreq

    if not (path := wordfreq.available_languages().get(language)):
        return None
    with gzip.open(path) as file:  # a header, then lists that are each a hundredth rarer
        reader = msgpack.Unpacker(file)
        count, _ = reader.read_array_header() - 1, reader.skip()
        lists = [np.fromiter(map(hash, reader.unpack()), np.intp) for _ in range(count)]
    keys = np.concatenate(lists)
    frequencies = np.repeat(9 - np.arange(count) / 100, list(map(len, lists)))
    order = keys.argsort()
    return keys[order], frequencies[order]
