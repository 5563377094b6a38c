"""The RDF term that a user's text stands for. An unknown one is an error, not an empty result."""

from typing import Any

from pyoxigraph import Literal

from rageear import suggestions
from rageear.errors import InputError
from rageear.messages import joined, message
from rageear.rdf.vocabulary import RG
from rageear.store.dataset import Dataset
from rageear.text import folded, well_formed


def student_id(dataset: Dataset, student: str) -> Literal:
    """No near matches are offered, since they would name other students."""
    term = Literal(_text(student))
    if not dataset.has(None, RG.studentId, term, private=True):
        raise InputError(message('There is no student with the id "%(id)s".', id=term.value[:80]))
    return term


def course_code(dataset: Dataset, code: str) -> Literal:
    if dataset.has(None, RG.code, term := Literal(_text(code))):
        return term
    codes = [quad.object for quad in dataset.match(None, RG.code)]
    terms = spellings(
        message("course with the code"), code, [c for c in codes if isinstance(c, Literal)]
    )
    if len(terms) > 1:
        meant = joined(message(" or "), map(str, terms))
        raise InputError(message('"%(code)s" could be %(codes)s.', code=code, codes=meant))
    return terms[0]


def spellings(kind: str, text: str, known: list[Any]) -> list[Literal]:
    """Those of ``known`` that are ``text`` in any letter case and spacing."""
    terms = {term for term in known if folded(term.value) == folded(text)}
    if not terms:
        hint = suggestions.near(text, (term.value for term in known))
        raise not_in_catalogue(kind, _text(text), hint)
    return sorted(terms, key=str)


def not_in_catalogue(kind: str, text: str, hint: str) -> InputError:
    missing = message('The catalogue has no %(kind)s "%(text)s".', kind=kind, text=text[:80])
    return InputError(joined("", [missing, hint]))


def _text(text: str) -> str:
    return well_formed(text.strip())
