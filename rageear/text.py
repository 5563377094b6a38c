"""Numbers, names and their order, as a reader wants them."""

import re
import unicodedata
from functools import lru_cache

from rageear.errors import InputError
from rageear.messages import LanguageName, amount

_YES = {"yes", "y", "true", "on", "1", "x"}
NO = {"no", "n", "false", "off", "0"}
_BARE_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "æ": "ae", "œ": "oe", "þ": "th"}
)
"""Unicode does not take these apart."""


def counted(count: float, noun: str) -> str:
    plural = noun[:-1] + "ies" if noun.endswith("ry") else noun + "s"
    return f"{amount(count)} {noun if count == 1 else plural}"


def natural_order(text: str) -> list[tuple[str, int, str]]:
    """A sort key that puts CS2 before CS10, 2 before 03, and 6.0002 before 6.001."""
    key = []
    for rest, digits in re.findall(r"(\D*)(\d*)", text.casefold()):
        is_fraction = rest.endswith(".") and digits.startswith("0")
        number = digits.lstrip("0")
        key.append((rest, 0, digits) if is_fraction else (rest, len(number), number))
    return key


def well_formed(text: str) -> str:
    """With "?" for each lone surrogate, which a command line can give and no RDF term can hold."""
    return text.encode(errors="replace").decode()


def caseless(text: str) -> str:
    """Without letter case, also that of the Turkish dotted and dotless i."""
    return text.casefold().replace("i\N{COMBINING DOT ABOVE}", "i").replace("\u0131", "i")


def searchable(name: str) -> str:
    """Without case, accents or apostrophes, and with a space for any other sign."""
    bare = unicodedata.normalize("NFKD", caseless(name)).translate(_BARE_LETTERS)
    return re.sub(r"[,.;()/_‐-―-]", " ", re.sub("[\u0300-\u036f'’‘`´ʼʻ]", "", bare))


def folded(key: str) -> str:
    """A code or id without case and spaces."""
    return "".join(key.casefold().split())


@lru_cache(maxsize=1024)
def spelling(name: str) -> str:
    """The name of a column or filter without case, spaces, punctuation or a plural."""
    return re.sub(r"[\W_]", "", name.casefold()).removesuffix("s")


@lru_cache(maxsize=256)
def language_name(tag: str) -> str:
    """``pt-BR`` is "Portuguese (BR)". An unknown tag stays as it is."""
    from iso639 import Lang, is_language

    code, _, variety = tag.partition("-")
    if not is_language(code, ("pt1", "pt3")):
        return tag
    name = LanguageName(f"{Lang(code).name} ({variety})" if variety else Lang(code).name)
    name.tag = tag
    return name


def yes_or_no(text: str) -> bool:
    if (word := text.strip().casefold()) not in _YES | NO:
        raise InputError(f'"{text[:60]}" is neither yes nor no')
    return word in _YES


def guarded(cell: str) -> str:
    """With an apostrophe before what a spreadsheet would run as a formula."""
    return "'" * bool(re.match(r"'*\s*[-=+@]", cell)) + cell


def unguarded(cell: str) -> str:
    return re.sub(r"^'(?='*\s*[-=+@])", "", cell)
