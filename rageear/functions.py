"""The ``rgf:`` SPARQL functions, and what they remember during one query."""

import inspect
import math
from collections.abc import Callable, Iterable
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, Any, Protocol, cast

from pyoxigraph import BlankNode, Literal, NamedNode

from rageear import settings, suggestions
from rageear.errors import QueryError
from rageear.rdf.vocabulary import RDF, RG, RGF, XSD, Node, Term, node_named, short
from rageear.terms import Terms

if TYPE_CHECKING:
    from rageear.retrieval.index import Index, Scope
    from rageear.retrieval.search import Search
    from rageear.store.dataset import Dataset

SIGNATURES = {
    "search": 'rgf:search(text [, scope] [, "name", value]…)',
    "score": "rgf:score(search, ?course)",
    "rank": "rgf:rank(search, ?course)",
    "globalEvidence": "rgf:globalEvidence(search, ?course)",
    "rankedEvidence": "rgf:rankedEvidence(search, ?course)",
    "lessonCoverage": "rgf:lessonCoverage(search, ?course)",
    "course": "rgf:course(search, n)",
    "chunk": "rgf:chunk(search, n)",
    "evidence": "rgf:evidence(search, ?course, n)",
    "similarity": "rgf:similarity(search, ?chunk)",
    "bestRank": "rgf:bestRank(search, ?lesson)",
    "goodMatch": "rgf:goodMatch(search, ?course)",
    "weakMatch": "rgf:weakMatch(search)",
    "compareTerms": "rgf:compareTerms(term, term)",
}
"""Every function but the aggregate ``rgf:among``. Each is a method of :class:`Functions`."""

_OPTIONS = ("method", "chunks", "smoothing")
_NUMBERS = {XSD.integer, XSD.decimal, XSD.double, XSD.float}


class Searchable(Protocol):
    """What the functions need of a version."""

    @property
    def dataset(self) -> Dataset: ...

    @property
    def index(self) -> Index: ...

    def search(self, question: str, scope: Scope | None = None, **options: Any) -> Search: ...


class Functions:
    """One query's functions. Searches and scopes pass through SPARQL as handles."""

    def __init__(self, version: Searchable | None) -> None:
        self._searchable = version
        self._handles: dict[tuple[object, ...], Any] = {}
        self.searches: dict[Term, Search] = {}
        self._meant: dict[Term, Search] = {}
        """By handle or by plain string, since the short form asks once for every course."""
        self.scopes: dict[Term, Scope] = {}
        self._failure: BaseException | None = None
        self._unfinished_scopes = 0

    def scalars(self) -> dict[NamedNode, Callable[..., Any]]:
        return {iri: partial(self._call, name, method) for name, iri, method in _methods()}

    def aggregates(self) -> dict[NamedNode, Callable[[], Any]]:
        return {RGF.among: partial(_Among, self)}

    def raise_failure(self) -> None:
        """Oxigraph turns an exception into an unbound value, so it is kept and raised here."""
        if self._failure:
            raise self._failure
        if self._unfinished_scopes:
            raise QueryError("rgf:among was given a variable that is unbound in some solutions.")

    def handle_for(self, scope: Scope) -> Literal:
        """The same handle for the same scope, so that a search in it runs once."""
        if (scope,) not in self._handles:
            handle = self._handles[scope,] = Literal(str(len(self.scopes)), datatype=RGF.Scope)
            self.scopes[handle] = scope
        return cast(Literal, self._handles[scope,])

    def _call(self, name: str, method: Callable[..., Any], *arguments: Term) -> Any:
        if self._failure:
            return None
        try:
            try:
                return method(self, *arguments)
            except TypeError:
                if not _accepts(method, self, *arguments):
                    raise QueryError(f"it is called as {SIGNATURES[name]}") from None
                raise
        except QueryError as error:
            self._failure = QueryError(f"rgf:{name}: {error}")
        except BaseException as error:  # Ctrl-C too
            self._failure = error
        return None

    def search(self, text: Term, *rest: Term) -> Term:
        if (text, *rest) not in self._handles:
            question = _string(text, "the question")
            scope = self.scopes.get(rest[0]) if rest else None
            options = _options(rest if scope is None else rest[1:])
            settings.check("max_searches", len(self.searches) + 1, "The number of searches")
            handle = BlankNode()  # the one kind of opaque term that costs Oxigraph no look-up
            self.searches[handle] = self._version().search(question, scope, **options)
            self._handles[text, *rest] = handle
        return cast(Term, self._handles[text, *rest])

    def score(self, search: Term, course: Term) -> Literal | None:
        return _literal(self._search(search).score(_name(course)))

    def rank(self, search: Term, course: Term) -> Literal | None:
        return _literal(self._search(search).rank(_name(course)))

    def globalEvidence(self, search: Term, course: Term) -> Literal | None:
        return _literal(self._search(search).factor("global_evidence", _name(course)))

    def rankedEvidence(self, search: Term, course: Term) -> Literal | None:
        return _literal(self._search(search).factor("ranked_evidence", _name(course)))

    def lessonCoverage(self, search: Term, course: Term) -> Literal | None:
        return _literal(self._search(search).factor("lesson_coverage", _name(course)))

    def course(self, search: Term, n: Term) -> Node:
        return _node(self._search(search).course(_count(n, "n")))

    def chunk(self, search: Term, n: Term) -> Node:
        return _node(self._search(search).chunk(_count(n, "n")))

    def evidence(self, search: Term, course: Term, n: Term) -> Node:
        return _node(self._search(search).evidence(_name(course), _count(n, "n")))

    def similarity(self, search: Term, chunk: Term) -> Literal | None:
        def lessons() -> Iterable[str]:
            return map(str, self._version().dataset.subjects(RG.hasChunk, chunk))

        return _literal(self._search(search).similarity(_name(chunk), lessons))

    def bestRank(self, search: Term, lesson: Term) -> Literal | None:
        return _literal(self._search(search).best_rank(_name(lesson)))

    def goodMatch(self, search: Term, course: Term) -> Literal:
        return Literal(self._search(search).good_match(_name(course)))

    def weakMatch(self, search: Term) -> Literal:
        return Literal(self._search(search).weak_match())

    def compareTerms(self, one: Term, other: Term) -> Literal | None:
        return self._terms.compare(one, other)

    @cached_property
    def _terms(self) -> Terms:
        return Terms(self._version().dataset)

    def _search(self, term: Term) -> Search:
        if (search := self._meant.get(term)) is None:
            if term not in self.searches:
                _string(term, "its first argument, if not the result of rgf:search,")
            search = self._meant[term] = self.searches.get(term) or self.searches[self.search(term)]
        return search

    def _version(self) -> Searchable:
        if self._searchable is None:
            raise QueryError("the store is empty.")
        return self._searchable


class _Among:
    """The aggregate that gathers a scope."""

    def __init__(self, functions: Functions) -> None:
        self._functions = functions
        self._courses: list[Term] = []
        self.accumulate = self._courses.append
        functions._unfinished_scopes += 1

    def finish(self) -> Literal | None:
        self._functions._unfinished_scopes -= 1
        handle: Literal | None = self._functions._call("among", self._handle)
        return handle

    def _handle(self, functions: Functions) -> Literal:
        courses = frozenset(map(_name, self._courses))
        return functions.handle_for(functions._version().index.scope(courses))


@cache
def _methods() -> list[tuple[str, NamedNode, Callable[..., Any]]]:
    return [(name, RGF[name], getattr(Functions, name)) for name in SIGNATURES]


def _accepts(method: Callable[..., Any], *arguments: object) -> bool:
    try:
        inspect.signature(method).bind(*arguments)
    except TypeError:
        return False
    return True


def _options(terms: tuple[Term, ...]) -> dict[str, Any]:
    if len(terms) % 2:
        raise QueryError('after the question come a scope from rgf:among and "name", value pairs.')
    options: dict[str, Any] = {}
    for key, value in zip(terms[::2], terms[1::2], strict=True):
        match name := _string(key, "the name of an option"):
            case "method":
                options[name] = _string(value, '"method"')
            case "chunks":
                options[name] = _count(value, '"chunks"')
            case "smoothing":
                options[name] = _number(value, '"smoothing"')
            case _:
                raise QueryError(f'there is no option "{name}".{suggestions.near(name, _OPTIONS)}')
    return options


def _string(term: Term, role: str) -> str:
    if not isinstance(term, Literal) or not (term.datatype == XSD.string or term.language):
        raise QueryError(f"{role} must be a string, not {short(term)}.")
    return term.value


def _number(term: Term, role: str, least: int = 0) -> float:
    try:
        value = float(term.value) if isinstance(term, Literal) and term.datatype in _NUMBERS else -1
    except ValueError:
        value = -1
    if not least <= value < math.inf:
        raise QueryError(f"{role} must be a number, {least} or more, not {short(term)}.")
    return value


def _count(term: Term, role: str) -> int:
    value = _number(term, role, least=1)
    if value % 1:
        raise QueryError(f"{role} must be a whole number, not {short(term)}.")
    return int(value)


def _name(term: Term) -> str:
    """The index knows a node by its N-Triples form."""
    if isinstance(term, Literal):
        raise QueryError(f"it needs the IRI of a course, lesson or chunk, not {short(term)}.")
    return str(term)


def _node(name: str | None) -> Node:
    return RDF.nil if name is None else node_named(name)


def _literal(value: float | None) -> Literal | None:
    return None if value is None else Literal(value)
