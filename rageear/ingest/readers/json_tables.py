"""Read the lists of records in a JSON file as tables, with the records' keys as their header."""

import json
import re
from pathlib import Path
from typing import Any

from rageear.errors import InputError, LimitError
from rageear.ingest.readers import files

SUFFIXES = frozenset({".json", ".jsonl", ".ndjson"})

NESTED = object()
"""Stands for a value that no cell can hold."""

_KEYWORD = re.compile(rb'"@(?:context|graph|id|type)"\s*:')
_MOST_CELLS = 10_000_000


class Records(list[list[object]]):
    """A header, and then a row for each record."""


def is_linked_data(path: Path) -> bool:
    return path.is_file() and bool(_KEYWORD.search(files.read_bytes(path, "max_rdf_megabytes")))


def read_lists(text: str, suffix: str) -> dict[str, Records]:
    """By their keys. A list that is the whole file has the key ""."""
    try:
        whole = (
            _parsed(text)
            if suffix == ".json"
            else [*map(_parsed, filter(str.strip, text.split("\n")))]
        )
    except (ValueError, RecursionError) as error:
        raise InputError(f"this is not valid JSON: {error}") from None
    parts = {key: _records(part) for key, part in whole.items()} if isinstance(whole, dict) else {}
    lists = {key: records for key, records in parts.items() if records}
    if not lists or _is_keyed(whole):
        lists = {"": _records(whole)}
    if not any(lists.values()):
        raise InputError(
            'there is nothing to import: it has no list of records, as in [{"code": …}]'
        )
    return {key: _table(records) for key, records in lists.items()}


def _parsed(text: str) -> Any:
    """Numbers stay as they are written, since 6.00 may be a code."""
    return json.loads(text, parse_int=str, parse_float=str)


def _records(value: Any) -> list[dict[str, Any]]:
    """Of a list, of an object that has records by their keys, or of one that has such lists."""
    if isinstance(value, list):
        return value if all(isinstance(item, dict) for item in value) else []
    if _is_keyed(value):
        return [{"key": key, **record} for key, record in value.items()]
    if isinstance(value, dict) and all(isinstance(part, list) for part in value.values()):
        return [record for part in value.values() for record in _records(part)]
    return []


def _is_keyed(value: Any) -> bool:
    """A record has some plain value."""
    return isinstance(value, dict) and all(
        isinstance(record, dict) and any(isinstance(own, str) for own in record.values())
        for record in value.values()
    )


def _table(records: list[dict[str, Any]]) -> Records:
    header = list(dict.fromkeys(key for record in records for key in record))
    if len(header) * len(records) > _MOST_CELLS:
        raise LimitError(
            f"its records and their keys make more than the limit of {_MOST_CELLS:,} cells"
        )
    return Records([[*header], *([_cell(record.get(key)) for key in header] for record in records)])


def _cell(value: Any) -> object:
    items = [item for item in (value if isinstance(value, list) else [value]) if item is not None]
    if any(item and isinstance(item, list | dict) for item in items):
        return NESTED
    return "; ".join(str(item) for item in items if not isinstance(item, list | dict))
