"""The courses by what the catalogue calls them: codes, titles, and the words that describe them."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from rageear.ranking import words
from rageear.ranking.aggregate import Floats, Indices
from rageear.rdf.triples import closure
from rageear.rdf.vocabulary import RDFS, RG, SKOS, Node, node_named, preferred
from rageear.retrieval.arrays import damaged
from rageear.retrieval.postings import Postings
from rageear.store.dataset import Dataset

_NAMES = "directory.json"
_PARTS = "headings", "descriptions"
_STEADY = 2
"""Keeps a few courses from setting the slope of that regression."""
_ASIDE = re.compile(r"\s*\([^()]*\)\s*$")


@dataclass(frozen=True, eq=False)
class Directory:
    """A course is given by its number in the index."""

    headings: Postings
    """The words of each course's titles, disciplines and instructors."""
    descriptions: Postings
    names: dict[str, dict[str, list[int]]]
    """The courses by ``code``, ``title``, ``discipline`` and ``instructor``, as :func:`words.plain`
    spells those. The last two are :func:`unordered` too."""
    titles: list[str]
    languages: list[str]
    """Empty for a course that states none."""
    firsts: list[int]
    """For each course, the first of those that are equivalent to it or cross-listed with it."""

    @classmethod
    def of(cls, dataset: Dataset, names: Sequence[str]) -> Directory:
        courses = list(map(node_named, names))

        def texts(predicate: Any) -> list[list[str]]:
            stated = dataset.by_subject(predicate)
            return [sorted(term.value for term in stated[course]) for course in courses]

        @cache
        def names_of(discipline: Node) -> list[str]:
            wider = closure([discipline], lambda concept: _nodes(dataset, concept, SKOS.broader))
            kinds = RDFS.label, SKOS.prefLabel, SKOS.altLabel
            return sorted({n.value for c in wider for p in kinds for n in dataset.objects(c, p)})

        labels = [dataset.objects(course, RDFS.label) for course in courses]
        titles, descriptions = [[t.value for t in own] for own in labels], texts(RG.description)
        disciplines = [
            [name for node in _nodes(dataset, course, RG.discipline) for name in names_of(node)]
            for course in courses
        ]
        instructors = texts(RG.instructor)
        headings = zip(titles, disciplines, instructors, strict=True)
        return cls(
            headings=Postings.of(_terms(a + b + c) for a, b, c in headings),
            descriptions=Postings.of(map(_terms, descriptions)),
            names={
                "code": _by_code([codes[0] if codes else "" for codes in texts(RG.code)]),
                "title": _keyed(map(_title_keys, titles)),
                "discipline": _keyed(map(_discipline_keys, disciplines)),
                "instructor": _keyed(map(_instructor_keys, instructors)),
            },
            titles=list(map(preferred, labels)),
            languages=[" ".join(tags) for tags in texts(RG.language)],
            firsts=_firsts(dataset, courses, titles, descriptions),
        )

    @classmethod
    def load(cls, folder: Path) -> Directory:
        try:
            plain = json.loads((folder / _NAMES).read_bytes())
            headings, descriptions = (Postings.load(_files(folder, part)) for part in _PARTS)
            return cls(headings, descriptions, **plain)
        except (OSError, ValueError, TypeError) as error:
            raise damaged(folder / _NAMES, error) from error

    def save(self, folder: Path) -> None:
        folder.mkdir()
        for part in _PARTS:
            getattr(self, part).save(_files(folder, part))
        (folder / _NAMES).write_text(json.dumps(self._plain()), encoding="utf-8")

    def equals(self, other: Directory) -> bool:
        pairs: Any = zip(
            self.headings + self.descriptions, other.headings + other.descriptions, strict=True
        )
        return self._plain() == other._plain() and all(np.array_equal(a, b) for a, b in pairs)

    @cached_property
    def departments(self) -> set[str]:
        """The first part of each code that has several."""
        return {key.partition(" ")[0] for key in self.names["code"] if " " in key}

    @cached_property
    def groups(self) -> Indices:
        return np.array(self.firsts, dtype=np.intp)

    @cached_property
    def brevity(self) -> Floats:
        """How short each entry is, centred and scaled so that a product with it regresses."""
        brevity = -np.log1p(self.headings.lengths + self.descriptions.lengths)
        brevity -= brevity.mean()
        return np.asarray(brevity / np.sqrt(np.vecdot(brevity, brevity) + _STEADY))

    @cached_property
    def by_language(self) -> tuple[list[str], Indices]:
        """The languages, and the place among them of each course's."""
        tags, places = np.unique(self.languages, return_inverse=True)
        return tags.tolist(), places

    def _plain(self) -> dict[str, Any]:
        fields = "names", "titles", "languages", "firsts"
        return {name: getattr(self, name) for name in fields}


def _files(folder: Path, prefix: str) -> Iterator[Path]:
    return (folder / f"{prefix}-{part}.npy" for part in Postings._fields)


def _nodes(dataset: Dataset, subject: Node, predicate: Any) -> list[Node]:
    return [term for term in dataset.objects(subject, predicate) if isinstance(term, Node)]


def _terms(texts: list[str]) -> Counter[str]:
    return words.count_terms(" ".join(texts))


def _keyed(keys: Iterable[set[str]]) -> dict[str, list[int]]:
    courses = defaultdict(list)
    for course, own in enumerate(keys):
        for key in sorted(own - {""}):
            courses[key].append(course)
    return dict(courses)


def unordered(name: list[str]) -> str:
    """The key of a name whose words come in any order: "art history" is "history of art"."""
    return " ".join(sorted(word for word in name if word not in ("of", "and")))


def _discipline_keys(names: list[str]) -> set[str]:
    """A name such as "Geology and Geophysics" is also found by either half, or by initials."""
    halves = (half for name in names if "," not in name for half in re.split(" and | & ", name))
    spelt = [words.plain(name).split() for name in (*names, *halves)]
    initials = ("".join(word[0] for word in name) for name in spelt if len(name) in (2, 3))
    return {*map(unordered, spelt), *initials}


def _title_keys(titles: list[str]) -> set[str]:
    return {words.plain(text) for title in titles for text in (title, _ASIDE.sub("", title))}


def _instructor_keys(instructors: list[str]) -> set[str]:
    """Each whole name, each of its parts but the initials, and its shorter forms."""
    names = [name for name in map(str.split, map(words.plain, instructors)) if name]
    parts = (part for name in names for part in name if len(part) > 2)
    shorter = ([n, [n[0][0], n[-1]], [n[0], n[-1]], n[-2:]] for n in names)
    return {*parts, *(unordered(name) for own in shorter for name in own)}


def code_key(text: str) -> str:
    """Its runs of letters and of digits: "cs 101" for CS101, and "6 100 l" for 6.100L."""
    return " ".join(re.findall(r"\d+|[^\d ]+", words.plain(text)))


def _by_code(codes: list[str]) -> dict[str, list[int]]:
    """A code with and without its breaks. ECON-252 finds ECON-252-08, unless it is a code too."""
    stems = (words.plain(code).split()[:-1] for code in codes)
    return (
        _keyed([{code_key(" ".join(stem))} if len(stem) > 1 else set() for stem in stems])
        | _keyed([{code_key(words.plain(code).replace(" ", ""))} for code in codes])
        | _keyed([{code_key(code)} for code in codes])
    )


def _firsts(
    dataset: Dataset, courses: list[Node], titles: list[list[str]], descriptions: list[list[str]]
) -> list[int]:
    """Courses are cross-listed if they have the same title and the same description."""
    numbers = {course: number for number, course in enumerate(courses)}
    equivalents = dataset.by_subject(RG.equivalentTo)
    texts = [str([sorted(t), d]) if d else "" for t, d in zip(titles, descriptions, strict=True)]
    with_text = _keyed([{text} for text in texts])

    def same(number: int) -> list[int]:
        stated = (numbers[other] for other in equivalents[courses[number]] if other in numbers)
        return [*stated, *with_text.pop(texts[number], ())]

    firsts: dict[int, int] = {}
    for number in range(len(courses)):
        if number not in firsts:
            firsts.update(dict.fromkeys(closure([number], same), number))
    return [firsts[number] for number in range(len(courses))]
