"""Find courses in a text: by a whole code, by a number without its subject, or by a range."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from string import ascii_uppercase
from typing import NamedTuple

from rageear.text import natural_order
from rageear.wording.phrases import Atoms, Phrases, key, tidy
from rageear.wording.subjects import name_at, short_for

_PARTS = re.compile(r"(\D*[^\W\d_])([\W_]*)(\d.*)")
_PREFIXED = re.compile(r"(\D*[A-Z]{2})( )([A-Z]{1,2}\d.*)")
"""The "C" of "CHEM C130" belongs to its number."""
_NUMBER = re.compile(r"\d{1,6}(?:[A-Za-z]{1,3}\d{0,2})?(?![^\W_]|[%+]|\.\d)", re.ASCII)
_NO_NUMBER = re.compile(r"\d+(?:st|nd|rd|th|(?-i:s)|x+)$|\d+[ -]?(?:level|series)", re.IGNORECASE)
_WORD = re.compile(r"[^\W_]+(?:[._:-][^\W_]+)*")
_DOTTED = re.compile(r"\d{1,2}\.[A-Z]?\d{2,4}[A-Z]{0,2}|(?:[A-Z]{1,8}[._-]){2,3}\d{2,6}[A-Z]{0,2}")
_LONG_SUBJECT = re.compile(r"[A-Z]{1,5}(?:[ &][A-Z]{1,5}){1,2} ?(?=\d)")
_RUNS = re.compile(r"\d+")
_LOOKALIKES = str.maketrans("OoIl", "0011")
_FEW = 50
"""So few codes do not show what all of a university's look like."""


class Found(NamedTuple):
    stop: int
    """The atom after it."""
    codes: tuple[str, ...]
    """Several if it is cross-listed, as "ART/HIST 101" is."""
    subjects: tuple[str, ...] = ()
    number: str = ""
    is_known: bool = True


class Codes:
    def __init__(self, known: Collection[str]) -> None:
        spelt = defaultdict[str, list[str]](list)
        self._subjects: dict[str, str] = {}
        """By its key, how each starts a code."""
        self._numbers = defaultdict[str, list[str]](list)
        self._lengths = defaultdict[str, set[int]](set)
        """Of each subject's numbers, in digits."""
        self._parts: dict[str, tuple[tuple[str, ...], str]] = {}
        self._rows = defaultdict[str, list[str]](list)
        """By a subject and a number. "ART/HIST 101" and "HIST/ART 101" are both "ART 101"."""
        self._prefixes: set[str] = set()
        self._separators = {"/", "-", "_", "."}
        for code in sorted(known):
            spelt[key(code)].append(code)
            if parts := _PREFIXED.fullmatch(code) or _PARTS.fullmatch(code):
                self._prefixes.update(re.findall("^[A-Z]+", parts[3]))
                self._separators.update(parts[2].strip())
                subjects = {key(subject): subject.strip() for subject in parts[1].split("/")}
                self._parts[code] = tuple(subjects), parts[3]
                for own, subject in subjects.items():
                    self._subjects.setdefault(own, subject + parts[2])
                    self._numbers[own].append(parts[3])
                    self._lengths[own].add(_digits(parts[3]))
                    is_padded = len(own) > 1 and _digits(parts[3]) <= 4  # MAT 021 is also MAT 21
                    for number in {key(parts[3]), key(parts[3]).lstrip("0" * is_padded)}:
                        self._rows[own + number].append(code)
        self._known = Phrases({**self._rows, **spelt})
        self._subject_phrases = Phrases({own: own for own in self._subjects})
        self._shapes = set(map(shape, known))
        self._is_few = len(known) < _FEW

    def subjects_of(self, code: str) -> tuple[str, ...]:
        return self._parts.get(code, ((), ""))[0]

    def exact(self, text: str) -> str | None:
        """The known code that is all of ``text``."""
        same = self._known.entries.get(key(text))
        return (text if text in same else same[0]) if same else None

    def is_code(self, text: str) -> bool:
        """Whether all of ``text`` is one code, known or written like the known ones."""
        atoms = Atoms(tidy(text))
        found = self.at(atoms, 0, is_word=False) if atoms else None
        is_whole = bool(found and found.stop == len(atoms) and len(found.codes) == 1)
        return bool(found and is_whole and key(found.codes[0]) == key(text))

    def at(
        self, atoms: Atoms, first: int, *, is_word: bool, own: tuple[str, ...] = ()
    ) -> Found | None:
        """A code with its subject. If that ``is_word`` too, as "OR" is, the code must be known.

        ``own`` are the subjects of the course whose wording it is.
        """
        known = self._known_at(atoms, first)
        if not known and (long := self._with_long_subject(atoms, first, is_word=is_word)):
            return long
        if is_word:
            return known if known and known.codes[0].startswith(atoms[first]) else None
        if not known and (named := self._by_name(atoms, first, own)):
            return named
        listed = self._with_subjects(atoms, first)
        if known and not (listed and listed.stop > known.stop):
            return known
        return listed or self._alike(atoms, first)

    def subject_at(self, atoms: Atoms, first: int) -> Found | None:
        """The "BIO" of "BIO (101 or 102)"."""
        subject, number = key(atoms[first]), self._number_at(atoms, first + 2)
        if atoms[first + 1] in {"(", ":"} and number and self._listings([subject], number):
            return Found(first + 1 + (atoms[first + 1] == ":"), (), (subject,), number)
        return None

    def unusual(self, atoms: Atoms, first: int) -> Found | None:
        """What could be another university's code. Only its neighbours can tell that it is one."""
        return self._with_subjects(atoms, first, is_any=True)

    def after(self, last: Found, atoms: Atoms, first: int) -> Found | None:
        """The "102" of "BIO 101 or 102", or the "B" of "BIO 10A and B"."""
        number = self._number_at(atoms, first)
        if number and len(last.subjects) > 1 and self._listings(last.subjects, number):
            return self._resolved(last.subjects, number, atoms, first)
        is_letter = len(atoms[first]) <= 2 and atoms[first].isupper()
        for start in ["", *re.findall(r"^\d+(?=[A-Z]+\d?$)", last.number) * is_letter]:
            for subject in last.subjects:
                if known := self._known_at(atoms, first, subject + start):
                    return known
        usual = {_digits(last.number), *(n for own in last.subjects for n in self._lengths[own])}
        if number and last.subjects and _digits(number) in usual:
            return self._resolved(last.subjects, number, atoms, first)
        return None

    def span(self, first: Found, last: Found) -> list[str]:
        """The codes of "10A-C", and the known ones of "101-103"."""
        subject, ends = first.subjects[0], (first.number, last.number)
        stem = first.number[:-1]
        if last.number[:-1] == stem and (letters := ends[0][-1] + ends[1][-1]).isalpha():
            between = [stem + c for c in ascii_uppercase if letters[0] < c < letters[1]]
        else:
            low, high = map(natural_order, ends)
            numbers = self._numbers.get(subject, ())
            between = [n for n in numbers if low < natural_order(n) < high and n.isdigit()]
        inner = filter(None, (self.exact(subject + number) for number in between))
        return [first.codes[0], *inner, last.codes[0]]

    def sequence(self, found: Found) -> list[str]:
        """The codes that the unknown "10AB" stands for, if each of them is known."""
        parts = re.fullmatch(r"(\d+)([A-Z]{2,3})", found.number)
        codes = [self.exact(found.subjects[0] + parts[1] + c) for c in parts[2]] if parts else []
        return list(filter(None, codes)) if all(codes) else []

    def meant(self, found: Found) -> str | None:
        """The known code that an unknown one is but for a slip: "BIO 1O1" or "BIOO 101"."""
        number, subject = found.number.translate(_LOOKALIKES), "".join(found.subjects[:1])
        near = [key(subject)]
        if subject.isalpha() and subject not in self._subjects:
            near = [own for own in self._subjects if _differ_by_a_letter(own, key(subject))]
        return next(filter(None, (self.exact(own + number) for own in near)), None)

    def _known_at(self, atoms: Atoms, first: int, before: str = "") -> Found | None:
        for stop, same in reversed(list(self._known.all(atoms, first, before))):
            text = atoms.between(first, stop)
            code = text if text in same else same[0]
            is_loose = (
                stop - first > 1 and atoms[stop - 1].isalpha() and not atoms.is_glued(stop - 1)
            )
            is_vague = not before and (code.isalpha() or (code.isdigit() and len(code) < 3))
            is_loose |= len(_RUNS.findall(text)) > len(_RUNS.findall(code))  # 1-2 is not 12
            if not _goes_on(atoms, stop) and (text == code or not (is_loose or is_vague)):
                subjects, number = self._parts.get(code, ((), ""))
                return Found(stop, self._listings(subjects, number) or (code,), subjects, number)
        return None

    def _with_long_subject(self, atoms: Atoms, first: int, *, is_word: bool) -> Found | None:
        """An unknown code such as "T BIOL 140" or "CS&SS 509", where the catalogue has such."""
        start = atoms.starts[first]
        if not (subject := _LONG_SUBJECT.match(atoms.text, start)):
            return None
        place = atoms.place_of(subject.end())
        if not (number := self._number_at(atoms, place)):
            return None
        typed = subject[0] + number
        is_alike = shape(typed.replace("&", "")) in self._shapes
        is_two = is_word and (len(atoms[first]) > 1 or self._known_at(atoms, first + 1))
        stop = atoms.place_of(start + len(typed))
        if is_alike and not is_two and key(subject[0]) not in self._subjects:
            return Found(stop, (typed,), (subject[0].strip(),), number, is_known=False)
        return None

    def _with_subjects(self, atoms: Atoms, first: int, *, is_any: bool = False) -> Found | None:
        """Such as "ZOO 900" and "ART/HIST 101"."""
        subjects, place = list[str](), first
        while len(subjects) < 12 and atoms[place].isalpha():
            stop, subject = self._subject_phrases.longest(atoms, place) or (place + 1, "")
            subjects.append(subject or atoms[place])
            place = stop + (atoms[stop] in self._separators and atoms.is_glued(stop))
            if self._shares_a_number(subjects[-1], atoms, stop):
                place += 1
            elif atoms[stop] != "/":
                break
        if not subjects or not (number := self._number_at(atoms, place)):
            return None
        found = self._resolved(subjects, number, atoms, place)
        typed = atoms.between(first, found.stop)
        if found.is_known:
            return found
        if all(subject in self._subjects for subject in subjects):
            is_as_spelt = typed[0].isupper() or not self._subjects[subjects[0]][0].isupper()
            lengths = self._lengths[subjects[0]]
            is_alike = _digits(number) in lengths or _digits(number) > 2 or self.meant(found)
            return found if (is_as_spelt and is_alike) or shape(typed) in self._shapes else None
        if len(subjects[-1]) == 1 and not any(len(own) == 1 for own in self._subjects):
            return None  # "A 300-level course"
        is_usual = typed.isupper() and _digits(number) > 1 and len(subjects[-1]) > 1
        is_usual = is_usual or (typed.istitle() and _digits(number) > 2 and len(subjects[-1]) < 9)
        if shape(typed.rpartition("/")[2]) in self._shapes or (
            (self._is_few or is_any) and is_usual
        ):
            return found._replace(codes=(typed,)) if len(subjects) == 1 else found
        return None

    def _shares_a_number(self, subject: str, atoms: Atoms, stop: int) -> bool:
        """As the "ART" of "ART or HIST 101" does."""
        other = atoms[stop + 1] if atoms[stop] in {"or", "ou", "o", "oder"} else ""
        is_subject = subject in self._subjects or (subject.isupper() and len(subject) == len(other))
        return (
            is_subject
            and atoms[stop - 1].isupper()
            and other.isupper()
            and key(other) in self._subjects
        )

    def _by_name(self, atoms: Atoms, first: int, own: tuple[str, ...]) -> Found | None:
        """Such as "Computer Science 61A". A name that fits no code may be that of ``own``."""
        place, name = name_at(atoms, first)
        if (
            not (name and (number := self._number_at(atoms, place)))
            or "".join(name) in self._subjects
        ):
            return None
        fitting = sorted(short_for(name, self._subjects), key=lambda subject: subject not in own)
        alike = (subject for subject in own if subject[0] == name[0][0])
        listed = (subject for subject in (*fitting, *alike) if self._listings([subject], number))
        usual = (s for s in fitting if _digits(number) > 1 and _digits(number) in self._lengths[s])
        subject = next(listed, None) or next(usual, None)
        return self._resolved([subject], number, atoms, place) if subject else None

    def _number_at(self, atoms: Atoms, place: int) -> str:
        prefix = atoms[place] * (atoms[place] in self._prefixes and atoms.is_glued(place + 1))
        place += bool(prefix)
        number = atoms[place] and _NUMBER.match(atoms.text, atoms.starts[place])
        if not number or _NO_NUMBER.fullmatch(number[0]):
            return ""
        return "" if _NO_NUMBER.match(atoms.text, number.start()) else prefix + number[0]

    def _resolved(self, subjects: Iterable[str], number: str, atoms: Atoms, place: int) -> Found:
        subjects, stop = tuple(subjects), atoms.place_of(atoms.starts[place] + len(number))
        gap = " " * any(" " in own for own in self._shapes)
        known, new = self._listings(subjects, number), []
        if not any("/" in code for code in known):
            lacking = (own for own in subjects if not self._listings([own], number))
            new = [self._subjects.get(own, own + gap) + number for own in lacking]
        return Found(stop, (*known, *new), subjects, number, bool(known))

    def _listings(self, subjects: Iterable[str], number: str) -> tuple[str, ...]:
        plain = key(number)
        rows = (
            self._rows.get(s + plain) or self._rows.get(s + plain.lstrip("0"), ()) for s in subjects
        )
        return tuple(dict.fromkeys(code for own in rows for code in own))

    def _alike(self, atoms: Atoms, first: int) -> Found | None:
        """A code without a subject in letters, such as 18.01."""
        word = _WORD.match(atoms.text, atoms.starts[first])
        if not word or word[0].isdigit() or not (word[0].isupper() or word[0][0].isdigit()):
            return None
        if word[0].isalpha() and (len(word[0]) < 3 or self._subjects):
            return None
        if shape(word[0]) in self._shapes or (self._is_few and _DOTTED.fullmatch(word[0])):
            return Found(atoms.place_of(word.end()), (word[0],), is_known=False)
        return None


def _goes_on(atoms: Atoms, stop: int) -> bool:
    """Whether what ends here is only the start of "101A", "101.5", "100-level" or "60%"."""
    rest = atoms.text[atoms.ends[stop - 1] :][:6].lower()
    return atoms.is_inside_a_word(stop) or bool(re.match(r"\.\d|%|[ -]?(?:level|serie)", rest))


def _differ_by_a_letter(one: str, other: str) -> bool:
    short, long = sorted([one, other], key=len)
    return len(short) > 2 and any(long[:n] + long[n + 1 :] == short for n in range(len(long)))


def _digits(number: str) -> int:
    return len(re.split(r"\D", number.lstrip(ascii_uppercase))[0])


def shape(code: str) -> str:
    """Without the letters at its end, which tell versions of a course apart."""
    outline = re.sub(r"\d", "9", re.sub("[A-Z]+", "A", re.sub("[a-z]+", "a", code)))
    return re.sub("(?<=9)A$", "", outline)
