"""Read a wording's sentences, and set aside those that state no requirement.

    wording  = sentence { "." ["or"] sentence }
    sentence = [label] clause { ";" ["and" | "or"] clause }
    label    = "Prerequisite:" | "Corequisite:" | "Recommended:" | "Exclusion:" | "Note:"
    clause   = list [aside] | aside
    aside    = advice | exclusion | a sentence with "not", "if" or "may"

``lists`` has the rest of the grammar.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from rageear.wording.expression import (
    EVERYONE,
    Expression,
    Pass,
    Remark,
    all_of,
    alongside,
    codes_in,
    leaves,
    one_of,
    with_passes,
)
from rageear.wording.joining import JOIN, Item, Joiner
from rageear.wording.lists import Lists
from rageear.wording.parts import AND, EMPTY, JOINTS, OR, Part, codes_of, courses_of, split
from rageear.wording.tokens import Token, flattened, has

_ASIDES = {"recommended", "not", "if", "note", "exclusion", "for"}
_DEMANDS = ("required", "passed", "prerequisite", "concurrent", "count", "mark", "either")


class Grammar:
    """Reads one wording of the course ``own``."""

    def __init__(self, text: str, own: str, joiner: Joiner) -> None:
        self.not_after: list[str] = []
        self._own = own
        self._joiner = joiner
        self._lists = Lists(text, joiner, self._wording)
        self._named: list[str] = []
        """The courses of the rule so far."""
        self._relaxed: set[str] = set()
        """Those of which a later clause says that they may be taken at the same time."""

    def read(self, tokens: list[Token], label: str = "prerequisite") -> Expression:
        """``label`` is what the column says of a sentence without one."""
        rule = self._wording(tokens, label)
        rule = alongside(rule, {*self._relaxed, *_relaxed_in_brackets(tokens)})
        return all_of([rule, *map(Remark, self._lists.remarks)])

    def _wording(self, tokens: list[Token], default: str = "prerequisite") -> Expression:
        rule: Expression = EVERYONE
        for number, (label, sentence) in enumerate(_sentences(tokens)):
            is_alternative = sentence[0].kind in OR and rule != EVERYONE
            is_opening = bool(label or is_alternative or not number)
            label = label or Token("label", sentence[0].start, sentence[0].start, default)
            if (
                number
                and sentence[0].kind == "course"
                and any(t.kind == "instead" for t in sentence)
            ):
                rule = _with_substitute(rule, sentence)
            elif not is_opening and (_is_prose(sentence) or self._is_about_itself(sentence)):
                self._set_aside(sentence, is_doubtful=not has(sentence, "note"))
            elif not is_opening and (_ends_in_advice(sentence) or _is_by_the_way(sentence)):
                self._set_aside(sentence)
            elif (found := self._sentence(label, sentence)) != EVERYONE:
                rule = (one_of if is_alternative else all_of)([rule, found])
        return rule

    def _is_about_itself(self, tokens: list[Token]) -> bool:
        """As "You can count A or this course" is. One with "not" may be an exclusion."""
        named = codes_of(tokens)
        kinds = {token.kind for token in tokens}
        return self._own in named and kinds.isdisjoint({"not", "exclusion", "concurrent"})

    def _sentence(self, label: Token, tokens: list[Token]) -> Expression:
        if label.value in {"recommended", "note"}:
            return self._set_aside([label, *tokens])
        if label.value == "exclusion":
            return self._exclusion(label, tokens)
        clauses, items = split(_with_listed_options(tokens), {"semicolon"}), list[Item]()
        if not has(tokens, "course", "named", "amount") and any(
            c.tokens[0].kind in JOINTS for c in clauses[1:]
        ):
            return self._lists.text_of(tokens)
        for clause in clauses:
            first = clause.tokens[0].kind.removeprefix("comma_")
            joint = "or" if any(t.kind == "instead" for t in clause.tokens[1:]) else first
            if (found := self._clause(clause.tokens)) != EVERYONE or first == "or":
                items.append(Item(joint if joint in JOIN else "", found))
                self._named += codes_in(found)
        rule = self._joiner.semicolons(items) if items else EVERYONE
        if label.value == "concurrent":
            return with_passes(rule, lambda one: replace(one, concurrent=True))
        return rule

    def _clause(self, tokens: list[Token]) -> Expression:
        if choice := next((t for t in tokens if t.kind == "any_of_these"), None):
            rest = [token for token in tokens if token is not choice]
            tokens = [Token("count", tokens[0].start, tokens[0].start, "1"), *rest]
        parts = split(tokens, JOINTS)
        if not parts:
            return EVERYONE
        if self._relaxes(tokens):
            return self._set_aside(tokens)
        for place in range(len(parts)):
            if aside := _aside(parts, place):
                return self._with_aside(parts, place, aside)
        rule = self._lists.read(parts)
        passes = [leaf for leaf in leaves(rule) if isinstance(leaf, Pass)]
        if passes and _speaks_of_concurrency(parts) and not any(p.concurrent for p in passes):
            self._joiner.doubts.append("It is unclear what may be taken at the same time.")
            return with_passes(rule, lambda one: replace(one, concurrent=True))
        return rule

    def _with_aside(self, parts: list[Part], place: int, word: Token) -> Expression:
        """Before its courses, the word bears on all that follows. After them, on all before too."""
        tokens = parts[place].tokens
        follows = has(tokens[: tokens.index(word)], "course", "named") or not any(
            part.has_course for part in parts[place:]
        )
        start = place
        if follows and word.kind not in {"if", "for"}:
            required = (n + 1 for n in range(place) if has(parts[n].tokens, "required"))
            start = max(required, default=0)
        while start and not parts[start - 1].has_course:
            start -= 1
        demands = (n for n in range(place + 1, len(parts)) if has(parts[n].tokens, "required"))
        stop = next(demands, len(parts)) if follows else len(parts)
        aside = [token for part in parts[start:stop] for token in part.tokens]
        if not follows and (word.kind == "exclusion" or _is_exclusion(aside)):
            self._exclusion(
                aside[0],
                [t for part in parts[start:stop] for t in (Token(part.joint, 0, 0), *part.tokens)][
                    1:
                ],
                is_sentence=word.kind == "not",
            )
        else:
            self._set_aside(aside, is_doubtful=word.kind in {"if", "for", "not"})
        rest = parts[:start] + parts[stop:]
        if start and parts[start].joint in OR and word.kind in {"if", "for"}:
            return one_of([self._lists.read(rest), *courses_of(aside)])
        return self._lists.read(rest)

    def _exclusion(
        self, start: Token, tokens: list[Token], *, is_sentence: bool = False
    ) -> Expression:
        """Only a course that stands alone in its part of the list closes this one."""
        parts = [part for part in split(tokens, {*JOINTS, "semicolon"}) if part.has_course]
        found, is_plain = [], bool(parts)
        for number, part in enumerate(parts):
            first = next(n for n, t in enumerate(part.tokens) if has([t], "course", "named"))
            own = list(flattened(part.tokens[0 if number or not is_sentence else first :]))
            if Part("", own).kinds <= {
                "course",
                "slash",
                "exclusion",
                "both",
                "either",
                "count",
                *JOINTS,
            }:
                found += [
                    code
                    for token in own
                    if token.kind == "course"
                    for code in codes_in(token.value)
                ]
            else:
                is_plain = False
        others = [code for code in found if code != self._own]
        # "Not open to those with credit for A and B" may bar only those who have both.
        needs_both = (
            is_sentence
            and len(others) > 1
            and has(tokens, "and", "comma_and")
            and not has(tokens, *OR)
        )
        self.not_after += [] if needs_both else others
        if needs_both or not is_plain:
            self._set_aside([start, *tokens], is_doubtful=True)
        return EVERYONE

    def _relaxes(self, tokens: list[Token]) -> bool:
        """Whether this is "A may be taken concurrently", of courses that the rule has named."""
        kinds = {token.kind for token in tokens}
        named = [code for code in codes_of(tokens) if code != self._own]
        is_bare = not named and kinds - EMPTY <= {"concurrent", "if", "either", "both"}
        is_allowed = "if" in kinds or is_bare or has(tokens, "word")
        is_of_named = is_bare or (named and set(named) <= set(self._named))
        if (
            kinds & {"concurrent", "not"} == {"concurrent"}
            and is_allowed
            and self._named
            and is_of_named
        ):
            self._relaxed.update(named or self._named)
            return True
        return False

    def _set_aside(self, tokens: list[Token], *, is_doubtful: bool = False) -> Expression:
        text = self._lists.text_of(tokens)
        self._lists.remarks.append(text)
        if is_doubtful and has(tokens, "course"):
            self._joiner.doubts.append(f'"{text[:80]}" names a course, but is not read as a rule.')
        return EVERYONE


def _sentences(tokens: list[Token]) -> list[tuple[Token | None, list[Token]]]:
    """Each with its label. A label starts a sentence, and so does what follows a full stop."""
    found: list[tuple[Token | None, list[Token]]] = [(None, [])]
    for token in tokens:
        if token.kind == "label":
            label, last = found[-1]
            # "Prerequisite: Recommended: A" and "Recommended: Prerequisite: A" are both advice.
            keeps = label and not last and token.value in {"prerequisite", "required"}
            opening = [last.pop()] if last and last[-1].kind in OR else []
            found.append((label if keeps else token, opening))
        elif token.kind == "stop":
            found.append((None, []))
        else:
            found[-1][1].append(token)
    return [(label, own) for label, own in found if own]


def _with_listed_options(tokens: list[Token]) -> list[Token]:
    """In "one of the following: A; B; C", the semicolons part the options."""
    for place, token in enumerate(tokens):
        if token.kind == "count":
            rest = tokens[place + 1 :]
            clauses = split(rest, {"semicolon"})
            is_single = len(clauses) > 1 and not any(
                t.kind in {"comma", "slash", *OR} for t in clauses[0].tokens
            )
            if (
                is_single
                and clauses[0].has_course
                and not any(
                    t.kind == "brackets" for t in clauses[0].tokens[-1:] if has([t], "course")
                )
            ):
                return [*tokens[: place + 1], Token("brackets", rest[0].start, rest[-1].end, rest)]
    return tokens


def _aside(parts: list[Part], place: int) -> Token | None:
    """The word in this part, if any, that keeps courses from being required."""
    part = parts[place]
    last = next((n for n in range(place, len(parts)) if parts[n].has_course), None)
    is_governing = last is not None and (part.has_course or not has(part.tokens, "consent"))
    if last and last > place and parts[last].joint in AND:  # "not a Law student, and A"
        is_governing = is_governing and has(part.tokens, "passed", "credits", "recommended")
    for number, token in enumerate(part.tokens):
        if token.kind not in _ASIDES or (token.kind == "if" and has(part.tokens, "concurrent")):
            continue
        if token.kind == "for":
            is_after = has(part.tokens[:number], "course") and has(part.tokens[number:], "word")
            if is_after or (place == number == 0 and is_governing):
                return token
        elif is_governing or (place and _bears_on_all_before(token, part, parts[0])):
            return token
    return None


def _bears_on_all_before(word: Token, part: Part, first: Part) -> bool:
    """As in "A or equivalent is recommended", and "students with A or a major cannot enrol"."""
    if word.kind == "not":
        return (
            first.tokens[0].kind == "filler"
            and part.joint in OR
            and not has(part.tokens, "consent")
        )
    return word.kind in {"recommended", "exclusion"} and (
        part.joint in OR or part.kinds == {word.kind} or part.tokens[0].kind == "filler"
    )


def _is_exclusion(tokens: list[Token]) -> bool:
    """Such as "not open to students who have passed A"."""
    kinds = [token.kind for token in flattened(tokens)]
    start = list(takewhile(lambda kind: kind != "course", kinds))
    if start.count("not") != 1 or {"concurrent", "required", "recommended"} & set(kinds):
        return False
    return bool({"passed", "credits"} & set(start)) and "if" not in start[start.index("not") :]


def _is_prose(tokens: list[Token]) -> bool:
    """Whether a sentence only speaks of a course: "This continues A"."""
    parts = (part for part in split(tokens, {*JOINTS, "semicolon"}) if part.has_course)
    words = (token.value for part in parts for token in part.tokens if token.kind == "word")
    return any(not word[0].isupper() for word in words) and not has(tokens, *_DEMANDS, *_ASIDES)


def _relaxed_in_brackets(tokens: list[Token]) -> Iterator[str]:
    """The B of "A and B (B may be taken concurrently)"."""
    outside = codes_of([token for token in tokens if token.kind != "brackets"])
    for inner in (token.value for token in tokens if token.kind == "brackets"):
        kinds = {token.kind for token in inner}
        if kinds & {"concurrent", "if", "not"} == {"concurrent", "if"}:
            yield from (code for code in codes_of(inner) if code in outside)
        yield from _relaxed_in_brackets(inner)


def _ends_in_advice(tokens: list[Token]) -> bool:
    """As the second sentence of "A is required. B; C are recommended" does."""
    return tokens[-1].kind == "recommended" and not has(tokens, "required")


def _speaks_of_concurrency(parts: list[Part]) -> bool:
    """But not of something else, as "concurrent enrolment in a laboratory" does."""
    return any(
        "concurrent" in part.kinds and (part.has_course or "word" not in part.kinds)
        for part in parts
    )


def _with_substitute(rule: Expression, tokens: list[Token]) -> Expression:
    """For "B may be substituted for A". Without "for A", B stands in for any course."""
    place = next((n for n, token in enumerate(tokens) if token.kind == "instead"), len(tokens))
    others, replaced = courses_of(tokens[:place]), codes_of(tokens[place:])
    return with_passes(
        rule, lambda one: one_of([one, *others]) if one.code in replaced or not replaced else one
    )


def _is_by_the_way(tokens: list[Token]) -> bool:
    """Such as "Formerly A", and any later sentence that is all in brackets and has no label."""
    is_bracketed = all(token.kind == "brackets" for token in tokens)
    is_rule = has(tokens, "label", "concurrent", "required", "or", "and")
    return tokens[0].kind == "instead" or (is_bracketed and not is_rule)
