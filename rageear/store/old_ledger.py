"""Read an entry of the ledger of formats 1 and 2, which had one mark for each field.

A mark names the source that last wrote the field, with digests and no value. It becomes that
source's claim, and takes the present form when the entry is next saved.
"""

import re
from collections import defaultdict
from functools import cached_property
from typing import Any

from rageear.rdf.vocabulary import RDF, RG, RGG
from rageear.store.claims import WORDING_KIND, Author, Claim, Claims, Entry, Slot, language
from rageear.store.dataset import LEDGER, Dataset
from rageear.store.portable import Portable
from rageear.store.source_names import SourceNames, is_path_digest

_COURSE = Slot.of(RDF.type, f"={RG.Course}")
_READ = {Slot.of(RG.requires, "*"), Slot.of(RG.toCheck)}
_CREDITS = Slot.of(RG.requiresCredits)


class OldLedger:
    def __init__(self, dataset: Dataset, text: Portable, sources: SourceNames) -> None:
        self._dataset = dataset
        self._text = text
        self._sources = sources

    def entry(self, quad: Any) -> Entry:
        fields: defaultdict[Slot, list[Claim]] = defaultdict(list)
        for graph, predicate, selector, source, given, *stored in self._text.decoded(quad):
            # "~" was "@" as an RDF file gave it, so such a field may have two marks.
            slot = Slot(graph, predicate, "@" + selector[1:] if selector[0] == "~" else selector)
            author = self._author(source)
            if author.is_table and self._is_from_wording(quad.subject, slot):
                author = author._replace(kind=WORDING_KIND)
            fields[slot].append(Claim(author, given, [given, *stored][-1], None, "migrated"))
        for slot, claims in fields.items():
            if len(claims) > 1:
                shown = self._shown(quad.subject, slot)
                claims.sort(key=lambda claim: (claim.stored == shown, not claim.author.is_table))
        # A mark named only the first source to give a value, but all lists of courses were kept.
        for source in self._catalogues.get(str(quad.subject), ()) if _COURSE in fields else ():
            claims, author = fields[_COURSE], self._author(source)
            if all(claim.author != author for claim in claims):
                claims.insert(0, claims[0]._replace(author=author))
        return {slot: Claims(tuple(claims)) for slot, claims in fields.items()}

    def knows(self, source: str) -> bool:
        """Whether the source was imported before the upgrade, as far as the ledger tells."""
        keys = {*self._path_digests, *filter(is_path_digest, self._sources.names)}
        return source in map(self._sources.name, keys)

    @cached_property
    def _path_digests(self) -> set[str]:
        entries = self._dataset.store.quads_for_pattern(None, LEDGER, None, LEDGER)
        sources = {mark[3] for quad in entries for mark in self._text.decoded(quad)}
        return {source.partition(":")[2] for source in sources.union(*self._catalogues.values())}

    def _author(self, source: str) -> Author:
        kind, _, path_digest = source.partition(":")
        return Author(self._sources.name(path_digest), kind)

    def _is_from_wording(self, course: Any, slot: Slot) -> bool:
        """A minimum of credits may also have had a column of its own."""
        if slot != _CREDITS:
            return slot in _READ
        texts = self._dataset.objects(course, RG.prerequisiteText)
        numbers = {
            n.replace(",", ".") for t in texts for n in re.findall(r"\d+(?:[.,]\d+)?", t.value)
        }
        return any(own.value in numbers for own in self._dataset.objects(course, slot.term))

    def _shown(self, node: Any, slot: Slot) -> str:
        quads = self._dataset.asserted(node, slot.term)
        return self._text.digest(q for q in quads if language(q.object) == slot.selector[1:])

    @cached_property
    def _catalogues(self) -> dict[str, list[str]]:
        """For each course, the sources that listed it when they were last imported."""
        listing = defaultdict(list)
        for quad in self._dataset.store.quads_for_pattern(LEDGER, RGG.catalogues, None, LEDGER):
            for source, courses in self._text.decoded(quad).items():
                for course in courses:
                    listing[course].append(source)
        return listing
