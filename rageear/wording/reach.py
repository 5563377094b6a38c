"""How far a word such as "either" or "two of", or a plain condition, reaches into a list."""

from rageear.wording.parts import AND, CHOICES, LEADS, OR, QUALIFIERS, Part, alternatives
from rageear.wording.tokens import Token, has


def lead_of(parts: list[Part]) -> Token | None:
    """The word, before any course of the first part, that governs courses."""
    tokens = parts[0].tokens
    for place, token in enumerate(tokens):
        if has([token], "course", "named"):
            break
        rest = Part("", tokens[place + 1 :])
        if token.kind not in LEADS or (token.kind == "mark" and has(tokens[:place], "score")):
            continue
        if token.kind == "amount":
            is_lead = rest.has_course and has(rest.tokens[:1], "of", "from", "in")
            is_lead = is_lead and not has(rest.tokens, "word", "score")
        elif token.kind in {*CHOICES, "example"}:
            is_lead = any(part.has_course for part in [rest, *parts[1 : reach(token, parts)]])
        else:
            is_lead = rest.has_course
        if is_lead:
            return token
    return None


def reach(lead: Token, parts: list[Part]) -> int:
    """How many parts a lead governs. The last of them has a course."""
    length = 1
    while length < len(parts) and _goes_on(lead.kind, parts[:length], parts[length:]):
        length += 1
    while length > 1 and not parts[length - 1].has_course:
        length -= 1
    return length


def _goes_on(lead: str, governed: list[Part], rest: list[Part]) -> bool:
    """Whether the list after a lead takes in the first of ``rest``."""
    joint, earlier = rest[0].joint, {part.joint for part in governed[1:]}
    later = {part.joint for part in rest[1:]}
    opening = next((t.kind for t in rest[0].tokens if t.kind in {*LEADS, "course", "brackets"}), "")
    if lead in QUALIFIERS:
        return opening not in QUALIFIERS and (
            joint not in {"comma_and", "comma_or"} or "comma" in earlier
        )
    if opening in CHOICES or (lead == "count" and _is_whole_list(governed[0].tokens[-1])):
        return False
    if (
        lead == "either"
        and joint != "comma_and"
        and has(alternatives(governed)[-1][0].tokens[:1], "both")
    ):
        return True
    if lead == "count" and joint in AND and not earlier and has(governed[0].tokens, "slash"):
        return False
    if lead == "both":
        return joint not in OR
    if joint not in AND:
        return not (lead == "either" and joint == "comma" and "or" in earlier)
    if lead == "either":  # "either A and B or C and D"
        return joint == "and" and bool("and" in earlier or (OR & later and not OR & earlier))
    is_last = opening == "course" and not OR & earlier and later <= {"comma_and", "comma_or"}
    return is_last or (joint == "and" and "comma_or" in later)


def _is_whole_list(token: Token) -> bool:
    """As the brackets of "2 of (A, B, C)" are."""
    is_list = token.kind == "brackets" and not has(token.value[:1], "both", *CHOICES)
    inner = {own.kind for own in token.value} if is_list else set()
    return not inner.isdisjoint({"comma", "comma_or", "semicolon"}) and has([token], "course")


def conditions(parts: list[Part]) -> int:
    """How many parts make one condition, as "junior or senior standing" does."""

    def is_plain(part: Part) -> bool:
        return not has(part.tokens, "course", "named", "amount", "quoted", *QUALIFIERS)

    length = 1
    while (
        length < len(parts)
        and is_plain(last := parts[length - 1])
        and is_plain(part := parts[length])
    ):
        is_in_a_list = any(other.joint == "comma" for other in parts[1:length])
        is_apart = (
            has([*last.tokens, *part.tokens], "consent") or last.tokens[-1].kind == "brackets"
        )
        if is_apart or (part.joint in {"comma_and", "comma_or"} and not is_in_a_list):
            break
        length += 1
    return length
