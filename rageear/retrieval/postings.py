"""An inverted index: for each term, the documents that use it and how often."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rageear.ranking import words
from rageear.ranking.aggregate import Floats
from rageear.retrieval.arrays import load_array

_TERM = f"<U{words.FORM_LETTERS}"


class Postings(NamedTuple):
    terms: NDArray[np.str_]
    """In order."""
    ends: NDArray[np.intp]
    """Where each term's columns of ``uses`` begin, and where the last one's end."""
    uses: NDArray[np.int32]
    """A row of documents and a row of counts."""
    lengths: NDArray[np.intp]
    """The number of words in each document."""

    @classmethod
    def of(cls, documents: Iterable[Counter[str]]) -> Postings:
        numbers: defaultdict[str, int] = defaultdict(count().__next__)
        terms, counts, sizes, lengths = array("i"), array("i"), [], []
        for found in documents:
            terms.extend(map(numbers.__getitem__, found))
            counts.extend(found.values())
            sizes.append(len(found))
            lengths.append(sum(n for term, n in found.items() if len(term) <= words.TERM_LETTERS))
        vocabulary, places = np.unique(np.array(list(numbers), dtype=_TERM), return_inverse=True)
        sorted_terms = places[np.asarray(terms)]
        owners = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
        order = np.argsort(sorted_terms, kind="stable")
        return cls(
            vocabulary,
            np.append(0, np.cumsum(np.bincount(sorted_terms))),
            np.stack([owners[order], np.asarray(counts)[order]]),
            np.array(lengths, dtype=np.intp),
        )

    @classmethod
    def load(cls, paths: Iterable[Path]) -> Postings:
        return cls(*map(load_array, paths))

    def save(self, paths: Iterable[Path]) -> None:
        part: Any
        for path, part in zip(paths, self, strict=True):
            np.save(path, part)

    def counts(self, terms: Sequence[str]) -> Floats:
        """A row for each term, with its count in each document."""
        counts = np.zeros((len(terms), len(self.lengths)))
        for row, start, stop in zip(counts, *self._places(terms).tolist(), strict=True):
            row[self.uses[0, start:stop]] = self.uses[1, start:stop]
        return counts

    def has(self, terms: Sequence[str]) -> NDArray[np.bool_]:
        starts, stops = self._places(terms)
        return np.asarray(stops > starts)

    def _places(self, terms: Sequence[str]) -> NDArray[np.intp]:
        # Formats 1 and 2 have narrower terms and no forms, so there a form is cut to its stem.
        wanted = np.array(terms, dtype=self.terms.dtype)
        return self.ends[
            [self.terms.searchsorted(wanted), self.terms.searchsorted(wanted, "right")],
        ]
