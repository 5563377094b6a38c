"""Whether a literal lies in a datatype, going by its value as OWL does."""

from decimal import Decimal, InvalidOperation
from math import inf

from pyoxigraph import Literal, NamedNode

from rageear.rdf.axioms import terms
from rageear.rdf.vocabulary import OWL, RDF, RDFS, XSD

_BITS = {"byte": 8, "short": 16, "int": 32, "long": 64}
INTEGER_RANGES = {
    XSD.integer: (-inf, inf),
    XSD.nonNegativeInteger: (0, inf),
    XSD.positiveInteger: (1, inf),
    XSD.nonPositiveInteger: (-inf, 0),
    XSD.negativeInteger: (-inf, -1),
    **{XSD[name]: (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) for name, bits in _BITS.items()},
    **{XSD[f"unsigned{name.title()}"]: (0, 2**bits - 1) for name, bits in _BITS.items()},
}
# OWL keeps doubles apart from decimals, but JSON-LD has no other way to write 7.5.
_NUMBERS = {*INTEGER_RANGES, XSD.decimal, XSD.double, XSD.float, OWL.real, OWL.rational}
_STRINGS = terms(XSD, "string normalizedString token language Name NCName NMTOKEN")
_FAMILIES = (_STRINGS, terms(XSD, "dateTime dateTimeStamp"))
_OTHERS = {RDFS.Literal, RDF.PlainLiteral, RDF.langString, RDF.XMLLiteral, OWL.real, OWL.rational}


def is_datatype(term: object) -> bool:
    return term in _OTHERS or (isinstance(term, NamedNode) and term.value.startswith(str(XSD)))


def fits(value: object, datatype: NamedNode) -> bool:
    if not isinstance(value, Literal):
        return False
    if datatype in _NUMBERS:
        number = _number(value)
        if number is None or datatype not in INTEGER_RANGES:
            return number is not None
        low, high = INTEGER_RANGES[datatype]
        return number == number.to_integral_value() and low <= number <= high
    if datatype == RDF.PlainLiteral:
        return value.datatype in _STRINGS or bool(value.language)
    related = any(datatype in family and value.datatype in family for family in _FAMILIES)
    return related or datatype in (value.datatype, RDFS.Literal)


def same_value(a: Literal, b: Literal) -> bool:
    return a == b or (_number(a) is not None and _number(a) == _number(b))


def _number(value: Literal) -> Decimal | None:
    try:
        number = Decimal(value.value) if value.datatype in _NUMBERS else None
    except InvalidOperation:
        return None
    return None if number is None or number.is_nan() else number
