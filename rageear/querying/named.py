"""Run a query of the library by its name, with checked parameters."""

from collections.abc import Mapping

from pyoxigraph import Literal

from rageear import suggestions
from rageear.errors import InputError
from rageear.querying import library
from rageear.querying.values import course_code, student_id
from rageear.store.dataset import Dataset

_CHECKS = {"student": student_id, "code": course_code}


def named_query(dataset: Dataset, name: str, arguments: Mapping[str, str]) -> str:
    """The SPARQL of ``name``. An unknown student or code is an error, not an empty result."""
    offered = {query.name: query for query in library.for_stewards()}
    if name not in offered:
        raise InputError(f'There is no query named "{name}".{suggestions.near(name, offered)}')
    parameters = offered[name].parameters
    if arguments.keys() != parameters.keys():
        wanted = " ".join(f"{parameter}=…" for parameter in parameters) or "no parameters"
        raise InputError(f'The query "{name}" takes {wanted}.')
    values = {
        key: [_CHECKS[key](dataset, value) if key in _CHECKS else Literal(value)]
        for key, value in arguments.items()
    }
    return library.fill(name, **values)
