"""What a question means to ask for: its misspellings put right, and the courses that it names."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rageear.ranking import words
from rageear.retrieval.directory import Directory, code_key, unordered
from rageear.retrieval.question import Question
from rageear.retrieval.spelling import Speller

_WORDS_IN_A_CODE, _WORDS_BESIDE_A_CODE = 4, 2
_LONGEST_TITLE = 200
_SHORT_FOR_A_SUBJECT = 4, 5
"""The lengths of "math" and "psych"."""
_CODE_ENDING = re.compile(r"(?:\D{1,2} )?\d+(?: \d+)?(?: \D{1,2})?")
_DONE = re.compile(
    r"\b(?:I(?:'ve| have)? )?(?:passed|took|taken|did|done|finished|completed|failed)\s+$",
    re.IGNORECASE,
)
_KINDS_OF_COURSE = {"s", "course", "courses", "class", "classes", "module", "modules", "department"}
"""These may follow a name. The "s" is what is left of "Quillon's"."""
_FORMS_OF_ADDRESS = {"professor", "prof", "dr", "taught"}


class Understanding(NamedTuple):
    text: str
    """The question with each code replaced by its course's title, and its words spelt right."""
    named: dict[int, str]
    """The courses that it names, each with how: by a key of :attr:`Directory.names`."""
    is_unknown_code: bool = False


def understand(asked: Question) -> Understanding:
    question, directory = asked.text, asked.index.directory
    text, rest, by_code = question, question, {}
    for start, end, courses in reversed(list(_codes(question, directory))):
        done = _DONE.search(question, 0, start)  # it says where they come from, not what they want
        if done and words.question_words(question[: done.start()] + question[end:]):
            text = (text[: done.start()] + text[end:].lstrip(" ,.;")).strip(" ,")
            continue
        text = f"{text[:start]}{directory.titles[courses[0]][:_LONGEST_TITLE]}{text[end:]}"
        rest = rest[:start] + rest[end:]
        by_code.update(dict.fromkeys(courses, "code"))
    if by_code:
        # A code among many other words is an example, and not what is asked for.
        titles = " ".join(directory.titles[course] for course in by_code)
        others = (
            set(words.plain(rest).split()) - words.chatter(rest) - {*words.plain(titles).split()}
        )
        return Understanding(text, by_code if len(others) <= _WORDS_BESIDE_A_CODE else {})
    if named := _named(text, directory):
        return Understanding(text, named)
    if _is_like_a_code(text, directory):
        return Understanding(text, {}, is_unknown_code=True)
    corrected = Speller(asked.reworded(text)).corrected()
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
            courses = by_code.get(code_key(key))
            if courses and (
                (any(map(str.isdigit, key)) and not key.isdigit()) or last - first == len(found)
            ):
                yield found[first].start(), found[last - 1].end(), courses
                first = last - 1
                break
        first += 1


def _is_like_a_code(question: str, directory: Directory) -> bool:
    """One of the catalogue's departments, then a number, and perhaps a letter or two."""
    department, _, rest = code_key(question).partition(" ")
    return bool(_CODE_ENDING.fullmatch(rest)) and department in directory.departments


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
            keys = (
                unordered(rest),
                unordered([word[0], *rest[1:]]),
            )  # the catalogue may have initials
            taught = next(filter(None, map(names["instructor"].get, keys)), ())
            named |= dict.fromkeys(taught, "instructor")
        if len(rest) == 1 and len(short := words.singular(word)) in _SHORT_FOR_A_SUBJECT:
            subjects = (n for n in names["discipline"] if n.startswith(short) and " " not in n)
            named |= {course: "discipline" for n in subjects for course in names["discipline"][n]}
        named |= dict.fromkeys(names["discipline"].get(unordered(rest), ()), "discipline")
        named |= dict.fromkeys(names["title"].get(" ".join(rest), ()), "title")
        if named or not (word in chatter or word in _FORMS_OF_ADDRESS):
            break
    return named
