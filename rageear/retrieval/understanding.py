"""What a question means to ask for: its misspellings put right, and the courses that it names."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from rageear.ranking import words
from rageear.retrieval.directory import Directory, unordered
from rageear.retrieval.index import Index
from rageear.retrieval.spelling import Speller

_WORDS_IN_A_CODE = 4
_SHORTEST_SUBJECT = 4
_KINDS_OF_COURSE = {"course", "courses", "class", "classes", "module", "modules", "department"}
_FORMS_OF_ADDRESS = {"professor", "prof", "dr", "taught"}


class Understanding(NamedTuple):
    text: str
    """The question with each code replaced by its course's title, and its words spelt right."""
    named: dict[int, str]
    """The courses that it names, each with how: by a key of :attr:`Directory.names`."""


def understand(question: str, index: Index, count_tokens: Callable[[str], int]) -> Understanding:
    """``count_tokens`` says into how many pieces the model cuts a word."""
    directory, text, named = index.directory, question, {}
    for start, end, courses in reversed(list(_codes(question, directory))):
        text = f"{text[:start]}{directory.titles[courses[0]]}{text[end:]}"
        named.update(dict.fromkeys(courses, "code"))
    if named or (named := _named(text, directory)):
        return Understanding(text, named)
    corrected = Speller(text, index, count_tokens).corrected()
    return Understanding(corrected, {} if corrected == text else _named(corrected, directory))


def _codes(question: str, directory: Directory) -> Iterator[tuple[int, int, list[int]]]:
    """Among other words, a code needs a digit, and a plain number such as a year is none."""
    found, by_code = list(words.WORD.finditer(question)), directory.names["code"]
    if len(found) > _WORDS_IN_A_CODE and not any(map(str.isdigit, question)):
        return
    spelt, first = [words.plain(word[0]) for word in found], 0
    while first < len(found):
        for last in range(min(first + _WORDS_IN_A_CODE, len(found)), first, -1):
            key = " ".join(spelt[first:last])
            courses = by_code.get(key) or by_code.get(key.replace(" ", ""))
            if courses and (
                (any(map(str.isdigit, key)) and not key.isdigit()) or last - first == len(found)
            ):
                yield found[first].start(), found[last - 1].end(), courses
                first = last - 1
                break
        first += 1


def _named(question: str, directory: Directory) -> dict[int, str]:
    """The name is the whole question, or its end after words such as "I want to study"."""
    spelt, chatter = words.plain(question).split(), words.chatter(question)
    names, named = directory.names, dict[int, str]()
    while (
        len(spelt) > 1 and spelt[-1] in _KINDS_OF_COURSE and " ".join(spelt) not in names["title"]
    ):
        spelt.pop()
    for start, word in enumerate(spelt):
        rest = spelt[start:]
        # "Law" is a subject before it is somebody's name.
        if len(rest) > 1 or not directory.descriptions.has([words.stem(word)])[0]:
            named |= dict.fromkeys(names["instructor"].get(unordered(rest), ()), "instructor")
        if len(rest) == 1 and len(short := words.singular(word)) >= _SHORTEST_SUBJECT:  # "maths"
            subjects = (n for n in names["discipline"] if n.startswith(short) and " " not in n)
            named |= {course: "discipline" for n in subjects for course in names["discipline"][n]}
        named |= dict.fromkeys(names["discipline"].get(unordered(rest), ()), "discipline")
        named |= dict.fromkeys(names["title"].get(" ".join(rest), ()), "title")
        if named or not (word in chatter or word in _FORMS_OF_ADDRESS):
            break
    return named
