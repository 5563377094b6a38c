"""Read the value of one cell. Each function raises :class:`InputError` for a bad one."""

import re
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache
from unicodedata import normalize

from pyoxigraph import Literal

from rageear.errors import InputError
from rageear.rdf.vocabulary import XSD
from rageear.text import spelling, yes_or_no
from rageear.wording.vocabulary import says_nothing

_NUMBER = re.compile(
    r"((?:\d{1,9}(?:[.,]\d{1,20})?|[.,]\d{1,20})(?:E[+-]0\d)?)(?: ?(?:credits?|ects|cfu|units?))?",
    re.IGNORECASE,
)
_LANGUAGE = re.compile(r"([a-z]{2,3})((?:-[a-z0-9]{1,8})*)")
_AMOUNT = r"(\d+(?:[.,]\d+)?|[.,]\d+)"
_UNIT = (
    r"(?: ?(?:semester |quarter |credit )?"
    r"(?:cr[eé]dit\w*|cr|hours?|hrs?|ects|cfu|units?|points?|pts?|uoc|cp|lp|kredi|akts|単位)\.?)?"
)
_SPAN = re.compile(
    rf"\(?9{_UNIT}(?: ?(?:[-–—~〜/,]|\.\.|(?:, )?(?:to|or|a|à|o|ou|bis|oder)) ?9{_UNIT})*\)?\.?"
)
_AFTER_A_MARK = re.compile(r"(?<=\d) ?(?:%|/ ?\d+|L|(?:e |cum )?(?:lode|laude))$", re.IGNORECASE)
_ADDITION = re.compile(r"(?<=\S) ?\([^()]*\)$|[,;]? max(?:imum)?\.? (?:of )?\d+")
_VARIES = {"*", "variable", "varies", "var", "arranged", "arr", "tba", "tbd", "tbc", "?"}


def _decimal(text: str) -> Decimal:
    match = _NUMBER.fullmatch(normalize("NFKC", text))
    if not match:
        wanted = "a number, 0 or more" if re.match(r"-\d", text) else "a number"
        raise InputError(f'"{text[:60]}" is not {wanted}')
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", match[1]):
        raise InputError(f'the comma in "{text}" could mark thousands or decimals. Leave it out')
    value = Decimal(match[1].replace(",", "."))
    # 2.0100000000000002 is how a program writes 2.01.
    return round(value, 12) if re.search(r"\d{16}", match[1]) else value


@lru_cache(maxsize=1024)
def number(text: str) -> Literal:
    """0 or more, with a decimal point or comma. A whole one is an integer, as in SPARQL."""
    value = _decimal(text)
    if value % 1:
        return Literal(f"{value.normalize():f}", datatype=XSD.decimal)
    return Literal(int(value))


@lru_cache(maxsize=1024)
def grade(text: str) -> Literal:
    """A number, also that of "70%", "28/30" and "30 e lode", or else the name of a grade."""
    text = _AFTER_A_MARK.sub("", normalize("NFKC", text))
    return number(text) if _NUMBER.fullmatch(text) else Literal(text.upper())


def choice(choices: Iterable[str], text: str) -> Literal:
    """In the spelling of ``choices``. The shapes refuse any other text."""
    same = [one for one in choices if spelling(one) == spelling(text)]
    return Literal(same[0] if len(same) == 1 else text)


def boolean(text: str) -> Literal:
    return Literal(yes_or_no(text))


@lru_cache(maxsize=1024)
def span(text: str) -> tuple[Literal, ...] | None:
    """The ends of "1 to 4 hours" or "3 or 4", the one number of "6 CFU", or nothing for "n/a".

    None for anything else, such as "AP" or the hours of class, lab and study in "3-0-9".
    """
    text = normalize("NFKC", text)
    if _NUMBER.fullmatch(text):
        return (number(text),)
    if says_nothing(text) or text.casefold().strip("().") in _VARIES:
        return ()
    text = _ADDITION.sub("", text[:200].casefold())
    numbers = re.findall(_AMOUNT, text)
    is_breakdown = re.search(r"\d[-–—][\d.]+[-–—]\d", text) and len(set(numbers)) > 1
    if is_breakdown or not _SPAN.fullmatch(re.sub(_AMOUNT, "9", text)):
        return None
    ends = sorted(map(number, numbers), key=lambda end: float(end.value))
    return tuple(dict.fromkeys([ends[0], ends[-1]]))


def year(text: str) -> Literal:
    if (value := number(text)).datatype != XSD.integer:
        raise InputError(f'"{text}" is not a whole number')
    return value


def address(text: str) -> Literal:
    return Literal(text, datatype=XSD.anyURI)


def items(text: str, separators: str = ";") -> list[str]:
    parts = (part.strip() for part in re.split(f"[{re.escape(separators)}]", text))
    return list(dict.fromkeys(filter(None, parts)))


def language(text: str) -> Literal:
    return Literal(_language(text))


def _language(text: str) -> str:
    """A BCP 47 tag in its usual case, from a tag or from a language's English name."""
    tag = _LANGUAGE.fullmatch(text.lower().replace("_", "-"))
    if tag and len(tag[1]) == 2:
        subtags = tag[2].split("-")[1:]
        cased = (s.upper() if len(s) == 2 else s.title() if len(s) == 4 else s for s in subtags)
        return "-".join([tag[1], *cased])
    from iso639 import Lang, is_language

    name = tag[1] if tag else text.title()
    if not is_language(name):
        raise InputError(f'"{text[:60]}" is not a language. Write a tag such as en, it or pt-BR')
    return str(Lang(name).pt1 or Lang(name).pt3 or name)
