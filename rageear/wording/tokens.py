"""Cut a wording into tokens: courses, grades, counts, labels, signs and other words.

A word's kind is its role in ``words/``. Brackets and all that they hold are one token.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any

from rageear.errors import LimitError
from rageear.wording.codes import Codes, Found, shape
from rageear.wording.expression import Expression, Pass, Remark, all_of, one_of
from rageear.wording.phrases import Atoms, Phrases
from rageear.wording.vocabulary import Vocabulary, longest_word, usual_scales

_DEEPEST = 12
_LONGEST_SEQUENCE = 4
"""A range of more courses, such as "MATH 300-399", offers a choice."""
_SIGNS = {",": "comma", ";": "semicolon", ":": "colon", "/": "slash", "%": "percent", "•": "comma"}
_SIGNS |= dict.fromkeys("([{", "open") | dict.fromkeys(")]}", "close")
_NUMBER = re.compile(r"\d{1,4}(?:\.\d\d?|,\d(?!\d))?(?![\w.]\w|[A-Za-z\d])|\d{1,4}(?=[A-Za-z]{2})")
_LETTER_GRADE = re.compile(r"[A-Z]{1,2}(?:[+-](?!\w))?(?![A-Za-z\d&])")
_ADDRESS = re.compile(r"(?:https?://|www\.|[\w.-]{1,64}@)[^\s()]*[\w/]")
_GAPS = {("comma", "comma"), ("and", "close"), ("or", "close")}
_OUT_OF = re.compile(r"(?:/(?:10|20|30|100)(?!\d))?")
_BEFORE_A_NUMBER = {"and", "or", "comma", "slash", "open", "semicolon", "either", "both", "of"}
_BEFORE_A_NUMBER |= {"in", "with", "concurrent", "colon", "including", "from"}


@dataclass(frozen=True, slots=True)
class Token:
    kind: str
    start: int
    end: int
    value: Any = None
    """The expression of a ``course``, the tokens of ``brackets``, and so on."""


@dataclass(frozen=True)
class Lexicon:
    """All that can be recognised in one catalogue."""

    codes: Codes
    vocabulary: Vocabulary
    names: Phrases[Expression]
    """The requirements that a steward has named."""


class Scanner:
    """``subjects`` are those of the course that the wording belongs to."""

    def __init__(self, text: str, lexicon: Lexicon, subjects: tuple[str, ...] = ()) -> None:
        self.atoms = Atoms(text)
        self.doubts: list[str] = []
        self._lexicon = lexicon
        self._subjects = subjects
        self._roles = lexicon.vocabulary.roles(self.atoms)
        self._tokens: list[Token] = []
        self._last: Found | None = Found(0, (), subjects)
        """The course that a number without a subject would continue."""
        self._is_near = False
        """Whether only joints and the like have come since that course."""

    def scan(self) -> list[Token]:
        atoms, place = self.atoms, 0
        while place < len(atoms):
            stop, kind, value = self._next(place)
            before = self._tokens[-1].kind if self._tokens else ""
            if (before, kind) in _GAPS and self._is_near:
                self.doubts.append("A course seems to be missing from one of its lists.")
                gap = atoms.starts[place]
                self._tokens.append(Token("quoted", gap, gap, "a missing course"))
            if before == "course" and kind == "word" and value.istitle() and atoms[stop] == ":":
                kind = "note"  # a label of the catalogue's own, such as "Offered:"
            if kind:
                self._tokens.append(Token(kind, atoms.starts[place], atoms.ends[stop - 1], value))
            if kind in {"word", "in", "stop"} or (kind == "number" and before != "open"):
                self._is_near = False
            if kind == "score" or (kind == "number" and not (self._last and self._last.codes)):
                self._last = None
            place = stop
        return self._tokens

    def _next(self, place: int) -> tuple[int, str, Any]:
        atoms, text = self.atoms, self.atoms[place]
        if text == '"' and '"' in atoms.texts[place + 2 :]:
            stop = atoms.texts.index('"', place + 2) + 1
            return stop, "quoted", atoms.between(place + 1, stop - 1)
        if atoms.text.startswith("(s)", atoms.starts[place]):
            return place + 3, "", None
        if address := _ADDRESS.match(atoms.text, atoms.starts[place]):
            return atoms.place_of(address.end()), "word", address[0].upper()
        if named := self._lexicon.names.longest(atoms, place):
            return named[0], "named", named[1]
        stop, role = longest_word(self._roles, atoms, place)
        if not role and len(text) > 8 and atoms[stop] == ":":  # a misspelt label
            near = get_close_matches(atoms.keys[place], self._roles.entries, 1, 0.9)
            role = self._roles.entries[near[0]] if near else ""
        is_word = role in {"and", "or", "minimum", "score"} or bool(role and not text.isupper())
        codes = self._lexicon.codes
        if text.isupper() and (opening := codes.subject_at(atoms, place)):
            self._last, self._is_near = opening, True
            return opening.stop, "", None
        if role == "beside":  # the course in "before BIO 102" is not asked for
            found = codes.at(atoms, stop, is_word=False) if atoms[stop][:1].isalnum() else None
            return found.stop if found else stop, "word", text
        if text[0].isalnum() and (course := self._course(place, is_word=is_word)):
            return course
        if (
            text.isdigit()
            and not role
            and (number := _NUMBER.match(atoms.text, atoms.starts[place]))
        ):
            end = _OUT_OF.match(atoms.text, number.end()) or number
            return atoms.place_of(end.end()), "number", number[0].replace(",", ".")
        grade = _LETTER_GRADE.match(atoms.text, atoms.starts[place])
        if grade and any(grade[0] in scale for scale in usual_scales()) and stop == place + 1:
            return atoms.place_of(grade.end()), "letter", grade[0]
        if (
            text == "&"
            and atoms.is_glued(place)
            and atoms[place - 1].isalpha()
            and not self._is_near
        ):
            role = ""  # A&M
        if role:
            return (stop, "numeral", role) if role.isdigit() else (stop, role, None)
        if text == "." and self._ends_a_sentence(place):
            return stop, "stop", None
        return stop, _SIGNS.get(text) or ("word" if text[0].isalnum() else ""), text

    def _course(self, place: int, *, is_word: bool) -> tuple[int, str, Any] | None:
        atoms, codes = self.atoms, self._lexicon.codes
        before = self._tokens[-1].kind if self._tokens else "colon"
        if atoms.is_inside_a_word(place) and before in {"word", "number"}:
            return None
        found = codes.at(atoms, place, is_word=is_word, own=self._subjects)
        if not (found or is_word) and (other := codes.unusual(atoms, place)):
            found = other if self._is_an_alternative(other, before) else None
        if not found and self._last and before in {*_BEFORE_A_NUMBER, "prerequisite"}:
            is_letter = atoms[place].isalpha() and not atoms.is_inside_a_word(place + 1)
            is_grade = is_letter and not self._follows_a_course(place)
            found = None if is_grade else self._continued(self._last, place)
        if not found or (atoms[place].isdigit() and self._is_an_amount(found, before)):
            return None
        if not found.is_known and (meant := codes.meant(found)):
            typed = atoms.between(place, found.stop)
            self.doubts.append(f'There is no course "{typed}". Did you mean {meant}?')
            if not found.number.isdigit():
                return found.stop, "course", Remark(typed)
            found = found._replace(codes=(*found.codes, meant))
        listed = [] if found.is_known else codes.sequence(found)
        self._is_near = True
        while found.subjects and (end := self._end_of_range(found)):
            listed, found = [*listed, *codes.span(found, end)], end
        self._last = found
        if listed:
            join = all_of if len(set(listed)) <= _LONGEST_SEQUENCE else one_of
            return found.stop, "course", join(map(Pass, listed))
        return found.stop, "course", one_of(map(Pass, found.codes))

    def _follows_a_course(self, place: int) -> bool:
        """As the "B" of "BIO 10A and B" does, but not that of "BIO 10A, B or better"."""
        joints = {"and", "or", "comma", "slash"}
        last = next((t.kind for t in reversed(self._tokens) if t.kind not in joints), "")
        is_signed = self.atoms[place + 1] in {"+", "-"} and not self.atoms.is_glued(place + 2)
        return last == "course" and not is_signed and self._role_at(place + 1) != "better"

    def _is_an_alternative(self, found: Found, before: str) -> bool:
        """Whether it is offered beside a course, or goes on with a list of codes, or opens one."""
        if self._is_near and self._last and self._last.codes:
            joints = [token.kind for token in self._tokens[-2:]]
            is_alike = shape(self._last.codes[0]) == shape(found.codes[0])
            if is_alike or before in {"or", "slash"} or joints == ["slash", "open"]:
                return True
        if not self._tokens and len(found.number) > 2 and self._is_a_joint(found.stop):
            return True
        is_offered = self.atoms[found.stop] == "/" or self._role_at(found.stop) == "or"
        place = found.stop + 1
        has_next = is_offered and self.atoms[place][:1].isalnum()
        return bool(has_next and self._lexicon.codes.at(self.atoms, place, is_word=False))

    def _continued(self, last: Found, place: int) -> Found | None:
        """An unknown number must stand in a list of courses, and not as in "3A Nursing"."""
        found = self._lexicon.codes.after(last, self.atoms, place)
        opens = (
            found and not self._tokens and self._is_a_joint(found.stop) and len(found.number) > 1
        )
        if not found or not (found.is_known or self._is_near or opens):
            return None
        is_sure = found.is_known and last.codes and len(self.atoms[place]) > 1
        has_word = self.atoms[found.stop].isalpha() and not self._role_at(found.stop)
        return found if is_sure or not has_word else None

    def _is_a_joint(self, place: int) -> bool:
        is_sign = self.atoms[place] in {",", ";"} or self.atoms[place - 1].isalpha()
        return is_sign or self._role_at(place) in {"and", "or"}

    def _end_of_range(self, first: Found) -> Found | None:
        atoms, codes = self.atoms, self._lexicon.codes
        if not (atoms[first.stop] == "-" or self._role_at(first.stop) == "to"):
            return None
        place = first.stop + 1
        if not atoms[place][:1].isalnum():
            return None
        end = codes.at(atoms, place, is_word=False) or self._continued(first, place)
        return end if end and end.subjects[:1] == first.subjects[:1] and end.number else None

    def _is_an_amount(self, found: Found, before: str) -> bool:
        after = self._role_at(found.stop)
        is_count = after in {"of", "from"} and len(self.atoms[found.stop - 1]) == 1
        scored = any(token.kind in {"score", "grade"} for token in self._tokens[-3:])
        is_scored = scored and not any(token.kind == "course" for token in self._tokens[-3:])
        return is_count or after in {"credits", "score", "better"} or (is_scored and before != "in")

    def _role_at(self, place: int) -> str:
        return longest_word(self._roles, self.atoms, place)[1]

    def _ends_a_sentence(self, place: int) -> bool:
        atoms, before = self.atoms, self._tokens[-1].kind if self._tokens else ""
        if before in {"course", "close"} or not atoms[place + 1].isascii():
            return True
        is_initial = len(atoms[place - 1]) == 1 and (before == "word" or atoms.is_glued(place + 1))
        is_initial |= atoms[place - 2] == "." and atoms.is_glued(place - 1)  # B.Sc.
        return not (is_initial or atoms[place + 1].islower() or atoms[place + 1] in {",", ")"})


def compounds(tokens: list[Token]) -> list[Token]:
    """Make one token of each run of words that together say one thing."""
    for pattern, make in _COMPOUNDS:
        kinds = "".join(f"{token.kind} " for token in tokens)
        for match in reversed(list(pattern.finditer(kinds))):
            first, stop = (kinds.count(" ", 0, offset) for offset in match.span())
            run = tokens[first:stop]
            tokens = [
                *tokens[:first],
                replace(make(run), start=run[0].start, end=run[-1].end),
                *tokens[stop:],
            ]
    return tokens


def _value(kind: str, *sources: str) -> Callable[[list[Token]], Token]:
    def make(run: list[Token]) -> Token:
        value = next((token.value for token in reversed(run) if token.kind in sources), None)
        return Token(kind, 0, 0, value and value + "%" * any(t.kind == "percent" for t in run))

    return make


def _label(run: list[Token]) -> Token:
    kinds = {token.kind for token in run}
    order = ("recommended", "exclusion", "concurrent", "prerequisite", "required")
    return Token("label", 0, 0, next((kind for kind in order if kind in kinds), "note"))


_VALUE = "(letter |number percent |number (?!(better )?((filler )*(of |from )|filler in )))"
_AROUND = "(filler |passed |of |colon )"
_LABEL = "(prerequisite |concurrent |recommended |exclusion |required |note )"
_PATTERNS = (
    # "previous or concurrent", "concurrent or prior"
    (
        "((passed |prerequisite |credits )(filler |of |in )*)+(or |slash )(filler )*concurrent "
        "|concurrent (filler |in )*(or |slash )(filler )*(passed |prerequisite )+",
        _value("concurrent"),
    ),
    # "Recommended preparation:", "Equivalent courses:"
    (f"({_LABEL}|(?<!or )consent )({_LABEL}|filler |slash )*colon ", _label),
    # "Prerequisite, A; corequisite, B"
    ("(^|(?<=semicolon )|(?<=stop ))(prerequisite |concurrent )comma ", _label),
    # "at least 60 earned credits"
    ("(minimum (of )?)?number (better )?(filler )?credits ", _value("amount", "number")),
    # "a minimum grade of C", "C or better", "at least 60%", "(B+)", "with a C", "C in"
    (
        f"(letter (?=minimum |grade ))?((minimum |grade ){_AROUND}*)+{_VALUE}(better )?(grade )?"
        f"|{_VALUE}(better (grade )?|minimum (grade )?|grade )|number percent "
        "|(?<=open )letter (?=close )|(?<=with filler )letter |letter (?=in course )",
        _value("mark", "letter", "number"),
    ),
    # "two of", "at least 2 elective courses from"
    (
        "(minimum (of )?)?(numeral |number )(better )?"
        "((filler )*(of |colon |in (?=course ))|(filler |word )*from )",
        _value("count", "numeral", "number"),
    ),
    ("comma (and |including )|including ", _value("comma_and")),
    ("(comma )?or recommended (?=course )", _value("or")),
    ("comma or ", _value("comma_or")),
)
_COMPOUNDS = [(re.compile(rf"\b(?:{pattern})"), make) for pattern, make in _PATTERNS]


def bracketed(tokens: list[Token], doubts: list[str]) -> list[Token]:
    """Put what each pair of brackets holds into one token. Raises :class:`LimitError`."""
    levels: list[list[Token]] = [[]]

    def close(end: int) -> None:
        opening, *inner = levels.pop()
        levels[-1].append(Token("brackets", opening.start, end, inner))

    for token in tokens:
        if token.kind == "open":
            levels.append([token])
        elif token.kind != "close":
            levels[-1].append(token)
        elif len(levels) > 1:
            close(token.end)
        elif any(other.kind == "course" for other in tokens):
            doubts.append("A bracket is closed that was never opened.")
        if len(levels) > _DEEPEST + 1:
            raise LimitError(f"Its brackets are nested more than {_DEEPEST} deep.")
    while len(levels) > 1:
        doubts += ["A bracket is not closed."] * any(token.kind == "course" for token in tokens)
        close(tokens[-1].end)
    return levels[0]


def flattened(tokens: list[Token]) -> Iterator[Token]:
    for token in tokens:
        if token.kind == "brackets":
            yield from flattened(token.value)
        else:
            yield token


def has(tokens: list[Token], *kinds: str) -> bool:
    """At any depth of brackets."""
    return any(token.kind in kinds for token in flattened(tokens))
