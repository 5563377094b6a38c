"""Read one clause, as a list of phrases.

    list    = item { ("and" | "or" | "," | ", and" | ", or") item }
    item    = lead list | lead | phrase { "/" phrase }
    lead    = "two of" | "either" | "both" | "concurrent enrolment in" | "a grade of C in"
    phrase  = { word } (course | "(" wording ")") { word | grade | "(" aside ")" }
            | credits | condition

A lead governs the list that follows it, as far as that goes on in the same way. With nothing after
it, it governs what came before: "BIO 101 or concurrent enrolment".
"""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise, takewhile

from rageear.wording.expression import (
    EVERYONE,
    AtLeast,
    Credits,
    Expression,
    Remark,
    all_of,
    codes_in,
    one_of,
    with_passes,
)
from rageear.wording.joining import COMMAS, JOIN, Item, Joiner
from rageear.wording.parts import (
    EMPTY,
    JOINTS,
    OR,
    QUALIFIERS,
    Part,
    alternatives,
    courses_of,
    sides_of,
    split,
)
from rageear.wording.reach import conditions, lead_of, reach
from rageear.wording.tokens import Token, flattened, has


class Lists:
    """``inside`` reads what a pair of brackets holds."""

    def __init__(
        self, text: str, joiner: Joiner, inside: Callable[[list[Token]], Expression]
    ) -> None:
        self.remarks: list[str] = []
        """What stands beside a course, and does not change the rule."""
        self._text = text
        self._joiner = joiner
        self._inside = inside

    def text_of(self, tokens: list[Token]) -> str:
        return self._text[tokens[0].start : tokens[-1].end]

    def read(self, parts: list[Part]) -> Expression:
        items = self._items(parts)
        return self._joiner.commas(items) if items else EVERYONE

    def _items(self, parts: list[Part]) -> list[Item]:
        items: list[Item] = []
        while parts:
            part, lead = parts[0], lead_of(parts)
            length = reach(lead, parts) if lead else conditions(parts)
            own, parts = parts[:length], parts[length:]
            tokens = [token for one in own for token in one.tokens]
            if _is_preferred(tokens, parts):
                self.remarks.append(self.text_of(tokens))
                tokens = tokens[:-1]
            if lead and lead.kind != "example":
                place = part.tokens.index(lead)
                self._remark(part.tokens, part.tokens[:place])
                rest = Part("", part.tokens[place + 1 :])
                governed = [rest, *own[1:]] if rest.kinds else own[1:]
                items.append(Item(part.joint, self._governed(lead, governed)))
            elif items and _only_qualifies(part.tokens):
                items = _qualified_before(items, part)
            elif lead or length > 1:
                inner = COMMAS.get(own[-1].joint, own[-1].joint) if length > 1 else ""
                items.append(Item(part.joint, self._condition(tokens), inner))
            elif items and part.joint == "and" and _offers_a_pair(tokens):
                pair = all_of([items[-1].expression, self._slashed(tokens[:-1])])
                either = one_of([pair, self._inside(tokens[-1].value[1:])])
                items[-1] = items[-1]._replace(expression=either)
            elif items and _is_a_stand_in(items[-1], part, parts):
                either = one_of([items[-1].expression, self._condition(tokens)])
                items[-1] = items[-1]._replace(expression=either)
            elif part.kinds:
                if (
                    items
                    and {"concurrent", "course"} <= part.kinds
                    and has(tokens, "if", "passed", "in")
                ):
                    items = _qualified_before(items, part) if part.joint in JOIN else items
                items.append(Item(part.joint, self._slashed(tokens)))
                if for_all := self._said_of_each(tokens):
                    items = _qualified_before(items, Part("comma", for_all))
        return items

    def _said_of_each(self, tokens: list[Token]) -> list[Token]:
        """What follows the course in "B with a grade of C in each", or "B (both concurrently)"."""
        tail = list(takewhile(lambda t: t.kind != "course", reversed([*flattened(tokens)])))
        is_of_each = any(t.kind == "both" or self.text_of([t]) == "each" for t in tail)
        return tail if is_of_each and _only_qualifies(tail) else []

    def _governed(self, lead: Token, parts: list[Part]) -> Expression:
        if lead.kind in QUALIFIERS:
            return _qualified(self.read(parts), [lead])
        if lead.kind == "either" and {part.joint for part in parts[1:]} == {"and"}:
            return self.read(parts)  # "either A and B, or consent"
        options = self._options(parts)
        count = int(float(lead.value)) if lead.kind == "count" else 1
        if lead.kind == "both":
            return all_of(options)
        if lead.kind == "amount":  # how many courses that takes is for a person to check
            self.remarks.append(self.text_of([lead, *parts[-1].tokens]))
        if count == 1:
            self._joiner.record("or", options)
            return one_of(options)
        if 0 < count <= len(options):
            return AtLeast(count, tuple(options))
        self._joiner.doubts.append(f"It asks for {count} of {len(options)} different options.")
        return Remark(self.text_of([lead, *parts[-1].tokens]))

    def _options(self, parts: list[Part]) -> list[Expression]:
        """What a count chooses from. The loosest sign that is there parts the options."""
        own = [token for token in parts[0].tokens if token.kind not in EMPTY]
        if len(parts) == 1 and len(own) == 1 and own[0].kind == "brackets":
            if len(clauses := split(own[0].value, {"semicolon"})) > 1:
                return list(dict.fromkeys(self.read(split(c.tokens, JOINTS)) for c in clauses))
            return self._options(split(own[0].value, JOINTS))
        if len(parts) == 1:
            found = [self.read([one]) for one in sides_of(parts[0].tokens)]
            return list(
                found[0].of
                if len(found) == 1 and isinstance(found[0], AtLeast)
                else dict.fromkeys(found)
            )
        if any(has(part.tokens[:1], "both") for part in parts[1:]):  # "A or all of B, C"
            return [self.read(run) for run in alternatives(parts)]
        joints = {part.joint for part in parts[1:]}
        breaks = joints & COMMAS.keys() or joints & {"or"} or joints
        commas = [place for place, part in enumerate(parts) if part.joint in COMMAS]
        closing = len(parts) - 1 if commas and parts[commas[-1]].joint == "comma" else 0
        options: list[list[Part]] = []
        for place, part in enumerate(parts):
            if place in {0, closing} or part.joint in breaks:
                options.append([])
            options[-1].append(part)
        return list(dict.fromkeys(map(self.read, options)))

    def _slashed(self, tokens: list[Token]) -> Expression:
        if len(sides := sides_of(tokens)) > 1:
            return self._joiner.slashes([self.read([side]) for side in sides])
        return self._phrase(tokens)

    def _phrase(self, tokens: list[Token]) -> Expression:
        named = [place for place, token in enumerate(tokens) if token.kind in {"course", "named"}]
        rules = [
            place for place, token in enumerate(tokens) if has([token], "course", "named", "amount")
        ]
        if not rules:
            return self._condition(tokens)
        if not named and len(rules) > 1 and all(map(_is_a_choice, tokens)):
            return all_of(self._inside(token.value) for token in tokens)
        if len(named) > 1:
            return self._side_by_side(tokens, named)
        place = (named or [p for p in rules if has([tokens[p]], "course", "named")] or rules)[0]
        main, others = tokens[place], [*tokens[:place], *tokens[place + 1 :]]
        if not has([main], "course", "named") and Part("", others).kinds - {"minimum", "better"}:
            return self._condition(tokens)  # "60 credits in mathematics"
        if main.kind == "brackets":
            expression = self._inside(main.value)
            if len(tokens) > 1 and not codes_in(expression):
                return self._condition(tokens)  # "a science course (such as BIO 101)"
        else:
            expression = Credits(float(main.value)) if main.kind == "amount" else main.value
        unread = tokens[:place]
        for token in tokens[place + 1 :]:
            inner = token.value if token.kind == "brackets" else [token]
            kinds = Part("", inner).kinds
            if _only_qualifies(inner) and not has(unread[place:], "score"):
                expression = _qualified(expression, inner)
            elif kinds == {"recommended"}:
                expression = Remark(self.text_of(tokens))
            elif inner[1:] and inner[0].kind in {"or", "instead", "and"}:
                join = all_of if inner[0].kind == "and" else one_of
                expression = join([expression, self._inside(inner[1:])])
            elif token.kind == "brackets" and has(inner, "instead") and has(inner, "course"):
                expression = one_of([expression, *courses_of(inner)])
            elif token.kind == "brackets" and has(inner, "course") and has(unread, "better"):
                expression = one_of([expression, self._inside(inner)])  # "A or higher (B or C)"
            elif kinds != {"amount"}:
                unread.append(token)
        self._remark(tokens, unread)
        return expression

    def _side_by_side(self, tokens: list[Token], places: list[int]) -> Expression:
        """Courses with no joint between them, as when a cell had one on each line."""
        between = tokens[places[0] + 1 : places[1]]
        is_a_word = len(between) == 1 and between[0].kind in {"word", "of"}
        if is_a_word and (word := self.text_of(between)).islower():
            self._joiner.doubts.append(f'The word "{word}" between two courses is unknown.')
            return one_of(tokens[place].value for place in places)
        cuts = [0]
        for last, place in pairwise(places):
            leads = (
                p
                for p in range(last + 1, place)
                if tokens[p].kind in {"with", "concurrent", "count"}
            )
            cuts.append(next(leads, place))
        pieces = [tokens[start:stop] for start, stop in zip(cuts, [*cuts[1:], None], strict=True)]
        joints = ("and" if piece[0].kind == "with" else "comma" for piece in pieces)
        return self.read(list(map(Part, joints, pieces, strict=True)))

    def _condition(self, tokens: list[Token]) -> Expression:
        kinds = Part("", tokens).kinds
        if kinds == {"none"} or [token.kind for token in tokens] == ["not"]:
            return EVERYONE
        if len(tokens) == 1 and tokens[0].kind == "quoted":
            return str(tokens[0].value)
        if len(tokens) == 1 and tokens[0].kind == "brackets" and tokens[0].value:
            return self._inside(tokens[0].value)
        # Any beginner may have what school teaches, so as an alternative it opens the course.
        return Remark(self.text_of(tokens)) if has(tokens, "school") else self.text_of(tokens)

    def _remark(self, phrase: list[Token], unread: list[Token]) -> None:
        if any(token.kind not in {*EMPTY, "letter", "if"} for token in flattened(unread)):
            self.remarks.append(self.text_of(phrase))


def _is_a_choice(token: Token) -> bool:
    """As each half of "(one of A, B) (one of C, D)" is."""
    return token.kind == "brackets" and has(token.value[:1], "count", "either")


def _offers_a_pair(tokens: list[Token]) -> bool:
    """As the end of "A and B (or C and D)" does, in place of both."""
    inner = tokens[-1].value if tokens[1:] and tokens[-1].kind == "brackets" else []
    return [token.kind for token in inner] == ["or", "course", "and", "course"]


def _is_a_stand_in(before: Item, part: Part, rest: list[Part]) -> bool:
    """As in "A or equivalent and B", where it stands in for A alone."""
    is_between = bool(rest and codes_in(before.expression)) and rest[0].has_course
    is_bare = part.kinds == {"consent"} and not has(part.tokens, "of")
    return (
        is_between
        and before.joint != "comma"
        and is_bare
        and part.joint in OR
        and rest[0].joint == "and"
    )


def _is_preferred(tokens: list[Token], rest: list[Part]) -> bool:
    """Whether this is the start of "A (recommended) or B", which asks for one of them."""
    advice = tokens[-1].value if tokens[1:] and tokens[-1].kind == "brackets" else []
    is_choice = bool(rest) and rest[0].joint in OR and rest[0].has_course
    return is_choice and Part("", advice).kinds == {"recommended"}


def _only_qualifies(tokens: list[Token]) -> bool:
    """As "concurrent enrolment is enough" does, but not "concurrent enrolment in a laboratory"."""
    kinds = {token.kind for token in tokens}
    others = kinds - EMPTY - {*QUALIFIERS, "if", "or", "both", "either", "comma", "semicolon"}
    is_about_them = others == {"word"} and "concurrent" in kinds and not kinds & {"in", "with"}
    return bool(kinds & QUALIFIERS) and (not others or is_about_them)


def _qualified(expression: Expression, tokens: list[Token]) -> Expression:
    grade = next((token.value for token in tokens if token.kind == "mark"), "")
    concurrent = has(tokens, "concurrent")
    return with_passes(
        expression,
        lambda one: replace(one, grade=one.grade or grade, concurrent=one.concurrent or concurrent),
    )


def _qualified_before(items: list[Item], part: Part) -> list[Item]:
    """After "or", it governs the alternatives before it. After a comma, it governs all."""
    is_of_all = part.joint == "comma_or" and has(part.tokens, "concurrent")
    start = len(items) - 1 if part.joint in OR and not is_of_all else 0
    while start and items[start].joint in {"or", "comma"} and codes_in(items[start].expression):
        start -= 1
    own = items[start:]
    if part.joint in OR and not is_of_all:
        own = [own[0], *(item._replace(joint="or") for item in own[1:])]
    return items[:start] + [
        i._replace(expression=_qualified(i.expression, part.tokens)) for i in own
    ]
