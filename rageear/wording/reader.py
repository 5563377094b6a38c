"""Read the wordings of one catalogue. No wording is ever refused."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from rageear.errors import LimitError
from rageear.wording.codes import Codes
from rageear.wording.enumeration import by_subject, enumerated
from rageear.wording.expression import (
    EVERYONE,
    Credits,
    Expression,
    Remark,
    codes_in,
    leaves,
    one_of,
)
from rageear.wording.grammar import Grammar
from rageear.wording.joining import Joiner
from rageear.wording.normal_form import normal_form
from rageear.wording.phrases import Phrases, key, tidy
from rageear.wording.titles import Titles
from rageear.wording.tokens import Lexicon, Scanner, Token, bracketed, compounds, has
from rageear.wording.usage import Usage
from rageear.wording.vocabulary import Vocabulary

LONGEST = 2_000
_MANY_WORDINGS = 100
_MOST_IN_DOUBT = 10
"""With more courses, a doubtful grouping has more readings than the two that are compared."""


@dataclass
class Reading:
    rule: Expression = EVERYONE
    not_after: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)


class Reader:
    """``titles`` has every course by its code, and ``wordings`` gives codes with prerequisites.

    ``definitions`` are a steward's: each phrase means a rule, or the same as an English word.
    """

    def __init__(
        self,
        titles: Mapping[str, str],
        wordings: Callable[[], Iterable[tuple[str, str]]] = tuple,
        definitions: Mapping[str, str] | None = None,
    ) -> None:
        self.codes = Codes(titles)
        self._titles = Titles(titles)
        self._wordings = wordings
        self._scanned: dict[tuple[str, tuple[str, ...]], tuple[Scanner, list[Token]]] = {}
        synonyms = {p: word for p, word in (definitions or {}).items() if Vocabulary().knows(word)}
        self.vocabulary = Vocabulary(synonyms)
        self._lexicon = Lexicon(self.codes, self.vocabulary, Phrases({}))
        self._define({p: rule for p, rule in (definitions or {}).items() if p not in synonyms})

    def read(self, text: str, code: str = "", label: str = "prerequisite") -> Reading:
        """``label`` is "concurrent" or "exclusion" for the text of such a column."""
        return self._read(tidy(text), code, label, Joiner(lambda: self._usage, None))

    def read_strictly(self, text: str, code: str = "") -> Reading:
        """A steward's correction, whose meaning must not depend on other rows."""
        return self._read(tidy(text), code, "prerequisite", Joiner(Usage, None))

    def _read(self, text: str, code: str, label: str, joiner: Joiner) -> Reading:
        grammar = Grammar(text, code, joiner)
        try:
            if len(text) > LONGEST:
                raise LimitError(f"It is longer than the limit of {LONGEST:,} characters.")
            rule = grammar.read(self._tokens(text, code, joiner), label)
            if joiner.doubts_grouping and len(codes_in(rule)) > _MOST_IN_DOUBT:
                rule = _any_course(rule)
            normal_form(rule)
        except LimitError as error:
            return Reading(Remark(text), doubts=[str(error)])
        return Reading(rule, grammar.not_after, list(dict.fromkeys(joiner.doubts)))

    def _tokens(self, text: str, code: str, joiner: Joiner) -> list[Token]:
        scanner, tokens = self._scan(text, code)
        joiner.doubts += scanner.doubts
        titled = self._titles.find(tokens, scanner.atoms, code)
        is_alone = not has(tokens, "course") and not has(titled, "word")
        if titled is not tokens and (is_alone or self._names_by_title):
            tokens = titled
        return bracketed(compounds(tokens), joiner.doubts)

    def _scan(self, text: str, code: str) -> tuple[Scanner, list[Token]]:
        subjects = self.codes.subjects_of(code)
        if (text, subjects) not in self._scanned:
            scanner = Scanner(text, self._lexicon, subjects)
            tokens = self._titles.absorb(scanner.scan(), scanner.atoms)
            self._scanned[text, subjects] = scanner, by_subject(enumerated(tokens, text), text)
        return self._scanned[text, subjects]

    @cached_property
    def _distinct(self) -> dict[str, str]:
        """A course for each wording. Saying one thing many times shows no habit."""
        found = {tidy(text): code for code, text in sorted(self._wordings())}
        return {text: code for text, code in found.items() if len(text) <= LONGEST}

    @cached_property
    def _usage(self) -> Usage:
        usage, unknown = Usage(), Usage()
        for text, code in self._distinct.items():
            self._read(text, code, "prerequisite", Joiner(lambda: unknown, usage))
        return usage

    @cached_property
    def _names_by_title(self) -> bool:
        """Where courses go by their codes, a title beside one is more likely that of a degree."""
        coded = sum(
            has(self._scan(text, code)[1], "course") for text, code in self._distinct.items()
        )
        return coded < max(_MANY_WORDINGS, len(self._distinct) / 4)

    def _define(self, rules: Mapping[str, str]) -> None:
        """One definition may use another, so they are read until none changes."""
        for _ in range(min(len(rules), 4)):
            names = {key(phrase): self.read_strictly(rule).rule for phrase, rule in rules.items()}
            if names == self._lexicon.names.entries:
                break
            self._lexicon = Lexicon(self.codes, self.vocabulary, Phrases(names))
            self._scanned.clear()


def _any_course(rule: Expression) -> Expression:
    """What every grouping of a rule's parts asks for, at the least."""
    return one_of(leaf for leaf in leaves(rule) if not isinstance(leaf, Credits))
