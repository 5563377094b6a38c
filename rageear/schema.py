"""The ontology and the shapes in force: this release's core plus the institution's extensions.

Reasoning and validation are imported only where they are used, so that reading the ontology is
quick and loads neither.
"""

import hashlib
import json
import re
import shutil
from collections.abc import Callable, Mapping
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pyoxigraph import BlankNode, Literal, NamedNode, Triple

from rageear.errors import InputError
from rageear.fields import Fields, check_spelling
from rageear.rdf.axioms import split_shapes
from rageear.rdf.triples import TripleIndex, from_text, mapped, to_text
from rageear.rdf.vocabulary import OWL, SH, short

if TYPE_CHECKING:
    from rageear.reasoning.rules import RuleSet
    from rageear.validation.shapes import Shapes

CORE = NamedNode("https://w3id.org/rageear/ontology")
_CORE_SHAPES = "https://w3id.org/rageear/shapes#"
_FOLDER = "schema"
_RULES = "rules.json"


class Schema:
    """Immutable. ``extensions`` holds each one's triples under its ontology IRI or file name."""

    def __init__(self, extensions: Mapping[str, list[Triple]], rules: str = "") -> None:
        self.extensions = dict(sorted(extensions.items()))
        self._saved_rules = rules

    @classmethod
    def load(cls, version_folder: Path | None) -> Schema:
        """The schema of a version of the store, or the core alone."""
        if version_folder is None:
            return cls({})
        folder = version_folder / _FOLDER
        texts = tuple(path.read_text("utf-8") for path in sorted(folder.glob("*.nt")))
        rules = folder / _RULES
        return _loaded(texts, rules.read_text("utf-8") if rules.exists() else "")

    def save(self, version_folder: Path) -> None:
        """Write the extensions, and the compiled rules so that later writes need no reasoner."""
        folder = version_folder / _FOLDER
        # The old files may be hard links into another version, so none is written over.
        if folder.exists():
            shutil.rmtree(folder)
        folder.mkdir(parents=True)
        for key, text in self._texts.items():
            (folder / f"{_hash(key)}.nt").write_text(text, "utf-8")
        (folder / _RULES).write_text(f"{self.digest}\n{self.rules.to_json()}", "utf-8")

    @cached_property
    def digest(self) -> str:
        from rageear.reasoning.rules import RuleSet

        return _hash("\n".join([RuleSet.FORMAT, *core_files().values(), *self._texts.values()]))

    @cached_property
    def ontology(self) -> list[Triple]:
        return _with_core(self._own_shapes_and_axioms[1], "ontology")

    @cached_property
    def shapes(self) -> list[Triple]:
        return _with_core(self._own_shapes_and_axioms[0], "shapes")

    @property
    def single_valued(self) -> frozenset[NamedNode]:
        """The predicates that some shape limits to one value."""
        return self.compiled_shapes.single_valued

    @cached_property
    def fields(self) -> Fields:
        return Fields.declared_in(self.ontology, self.shapes)

    @cached_property
    def rules(self) -> RuleSet:
        from rageear.reasoning.rules import RuleSet

        digest, _, rules = self._saved_rules.partition("\n")
        return RuleSet.from_json(rules) if digest == self.digest else _compile(tuple(self.ontology))

    @cached_property
    def compiled_shapes(self) -> Shapes:
        from rageear.validation.shapes import Shapes

        return Shapes(self.shapes, self.ontology)

    def slow_parts(self) -> list[str]:
        """One sentence for each axiom or shape that makes writes slow."""
        return [*self.rules.slow, *self.compiled_shapes.slow]

    def inert_parts(self) -> list[str]:
        """One sentence for each axiom that is kept but from which OWL 2 RL concludes nothing."""
        return list(self.rules.inert)

    def with_extension(self, triples: list[Triple], name: str) -> Schema:
        """This schema with the file ``name``'s axioms and shapes in place of their old version.

        A copy of the core changes nothing. Raises :class:`InputError` for an edited core, an
        import that is not loaded, or an axiom or shape that cannot be used.
        """
        try:
            own = _without_core(triples)
            if not own:
                return self
            key = min((iri.value for iri in ontology_iris(own)), default=Path(name).name)
            schema = Schema({**self.extensions, key: _relabelled(own, key)})
            if schema.digest == self.digest:
                return self
            schema._check()
        except InputError as error:
            raise InputError(f"{name}: {error}") from error
        return schema

    def renamed(self, rename: Callable[[NamedNode], NamedNode]) -> Schema:
        """This schema with ``rename`` applied to each IRI in its extensions and their SPARQL."""

        def change(term: Any) -> Any:
            return rename(term) if isinstance(term, NamedNode) else term

        extensions = {}
        for old, triples in self.extensions.items():
            key = min((rename(iri).value for iri in ontology_iris(triples)), default=old)
            triples = [_with_renamed_text(triple, rename) for triple in mapped(triples, change)]
            extensions[key] = _relabelled(triples, key)
        return Schema(extensions)

    @cached_property
    def _texts(self) -> dict[str, str]:
        return {
            key: f"# {json.dumps(key)}\n{to_text(triples)}"
            for key, triples in self.extensions.items()
        }

    @cached_property
    def _own_shapes_and_axioms(self) -> tuple[list[Triple], list[Triple]]:
        return split_shapes([t for ts in self.extensions.values() for t in ts])

    def _check(self) -> None:
        from rageear.validation.validator import check_shapes

        index = TripleIndex(self.ontology)
        loaded = {*index.typed(OWL.Ontology), *(iri for _, iri in index.pairs(OWL.versionIRI))}
        for _, imported in index.pairs(OWL.imports):
            if imported not in loaded:
                raise InputError(
                    f"it imports {imported}, which is not in the store, and nothing is fetched. "
                    "Import that ontology's file first, or remove the import."
                )
        check_spelling(index, TripleIndex(_with_core([], "ontology")))
        _ = self.fields  # which refuses a declaration that cannot work
        check_shapes(self.compiled_shapes)
        if self.rules.contradictions:
            raise InputError(f"the ontology is inconsistent: {self.rules.contradictions[0]}")


@cache
def core_files() -> dict[str, str]:
    """The Turtle of this release's ontology and shapes, by folder and file name."""
    return {
        f"{folder}/{file.name}": file.read_text("utf-8")
        for folder in ("ontology", "shapes")
        for file in sorted(files(f"rageear.{folder}").iterdir(), key=lambda file: file.name)
        if file.name.endswith(".ttl")
    }


@cache
def _core(name: str) -> list[Triple]:
    """One of the core's files. Each is parsed apart, so reading the ontology parses no shapes."""
    return _relabelled(from_text(core_files()[name]), name)


def _with_core(own: list[Triple], folder: str) -> list[Triple]:
    core = (t for name in core_files() if name.startswith(f"{folder}/") for t in _core(name))
    return list(dict.fromkeys([*own, *core]))


@lru_cache(maxsize=4)
def _loaded(texts: tuple[str, ...], rules: str) -> Schema:
    keys = (json.loads(text.partition("\n")[0].removeprefix("#")) for text in texts)
    return Schema(dict(zip(keys, map(from_text, texts), strict=True)), rules)


@lru_cache(maxsize=4)
def _compile(ontology: tuple[Triple, ...]) -> RuleSet:
    from rageear.reasoning.compiler import compile_rules

    return compile_rules(ontology)


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def ontology_iris(triples: list[Triple]) -> list[NamedNode]:
    return [iri for iri in TripleIndex(triples).typed(OWL.Ontology) if isinstance(iri, NamedNode)]


def _with_renamed_text(triple: Triple, rename: Callable[[NamedNode], NamedNode]) -> Triple:
    """A shape's SPARQL holds IRIs as text, and so does its declaration of a prefix."""

    def renamed(iri: re.Match[str]) -> str:
        try:
            return rename(NamedNode(iri[0])).value
        except ValueError:
            return iri[0]

    text = triple.object
    if triple.predicate not in (SH.select, SH.ask, SH.namespace) or not isinstance(text, Literal):
        return triple
    new = re.sub(r"""https?://[^\s<>"']+""", renamed, text.value)
    literal = Literal(new, datatype=text.datatype) if new != text.value else text
    return Triple(triple.subject, triple.predicate, literal)


def _relabelled(triples: list[Triple], key: str) -> list[Triple]:
    """``triples`` with blank node labels that are the same on every run, and unique to ``key``."""
    prefix = f"schema{_hash(key)[:8]}n"
    labels: dict[BlankNode, BlankNode] = {}

    def label(term: Any) -> Any:
        if not isinstance(term, BlankNode):
            return term
        return labels.setdefault(term, BlankNode(f"{prefix}{len(labels)}"))

    return mapped(dict.fromkeys(triples), label)


def _statements(triples: list[Triple]) -> list[tuple[tuple[str, ...], list[Triple]]]:
    """Each top-level triple with its blank nodes, and a key that ignores their labels."""
    index = TripleIndex(triples)
    nested = {triple.object for triple in triples if isinstance(triple.object, BlankNode)}
    statements = []
    for triple in index:
        if triple.subject not in nested:
            blank = isinstance(triple.subject, BlankNode)
            whole = index.with_blanks(index.about(triple.subject) if blank else [triple])
            lines = (" ".join("" if isinstance(x, BlankNode) else str(x) for x in t) for t in whole)
            statements.append((tuple(sorted(lines)), whole))
    return statements


def _without_core(triples: list[Triple]) -> list[Triple]:
    """What ``triples`` add to the core, of which they may hold a faithful copy."""
    core = {name: dict(_statements(_core(name))) for name in core_files()}
    known = {key for statements in core.values() for key in statements}
    given = _statements(triples)
    copied = {triple for key, whole in given if key in known for triple in whole}
    own = [triple for triple in triples if triple not in copied]
    edits = [triple for triple in own if str(triple.subject).startswith(f"<{_CORE_SHAPES}")]
    if ontology_iris(triples) == [CORE]:
        keys = {key for key, _ in given}
        edits += own
        edits += [ts[0] for key, ts in core["ontology/rageear.ttl"].items() if key not in keys]
    if edits:
        raise InputError(
            f"this changes the core at {short(edits[0].subject)}. The core ontology and shapes "
            "belong to the release: put your own in an extension, which `rageear ontology` starts."
        )
    return own
