import pytest

from rageear.errors import InputError
from rageear.ingest.records.codes import Codes
from rageear.ingest.records.wording import parse

KNOWN = ["CS101", "CS102", "CS103", "6.042", "R&D (A)"]


def read(text, known=KNOWN):
    """The rule in short: ``2:A,B>24|waiver`` for a group, ``?`` before a condition to check."""
    rules = parse(text, Codes(known, _find(known)))
    groups = [
        f"{group.needed}:"
        + ",".join(option.code + (option.grade and f">{option.grade}") for option in group.options)
        + "".join(f"|{waiver}" for waiver in group.waived_by)
        for group in rules.groups
    ]
    credits = [f"{rules.credits} earned"] if rules.credits else []
    return [*groups, *credits, *(f"?{condition}" for condition in rules.to_check)]


def _find(known):
    return lambda word: {code.lower(): code for code in known}.get(word.lower().replace(" 1", "1"))


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("None.", []),
        ("cs 101", ["1:CS101"]),
        ("CS101; ...", ["1:CS101"]),
        ("R&D (A)", ["1:R&D (A)"]),
        ("18.05;6.3720|6.3900|6.C01", ["1:18.05", "1:6.3720,6.3900,6.C01"]),
        ("18.01,18.02", ["1:18.01", "1:18.02"]),
        ("CS101 AND (CS102 OR CS103)", ["1:CS101", "1:CS102,CS103"]),
        ("(CS101 and CS102) or CS103", ["1:CS101,CS103", "1:CS102,CS103"]),
        ("CS101, CS102, or CS103", ["1:CS101,CS102,CS103"]),
        ("CS101 + CS102", ["1:CS101", "1:CS102"]),
        ("2 of (CS101; CS102; CS103)", ["2:CS101,CS102,CS103"]),
        ("CS101/CS102", ["1:CS101,CS102"]),
        ("2 of (CS101, CS102, CS103)", ["2:CS101,CS102,CS103"]),
        ("(2 of [CS101, CS102, CS103])", ["2:CS101,CS102,CS103"]),
        ("At least two of the following: CS101, CS102 or CS103", ["2:CS101,CS102,CS103"]),
        ("6.042 and one of CS101, CS102", ["1:6.042", "1:CS101,CS102"]),
        ("Prerequisites: completion of either CS101 or CS102.", ["1:CS101,CS102"]),
        ("CS101 (grade >= 24)", ["1:CS101>24"]),
        ("CS101 with a grade of C+ or better, or CS102", ["1:CS101>C+,CS102"]),
        ("CS101 (min. 2,5)", ["1:CS101>2.5"]),
        ("CS101 and a minimum of 60 credits", ["1:CS101", "60 earned"]),
        ("7,5 ECTS", ["7,5 earned"]),
        ("CS101 or permission of instructor", ["1:CS101|permission of instructor"]),
        ("CS101 (or equivalent)", ["1:CS101|equivalent"]),
        ("CS101; or consent", ["1:CS101|consent"]),
        ("CS101 and permission of instructor", ["1:CS101", "?permission of instructor"]),
        ("CS101 Basics or CS102 (Logic)", ["1:CS101,CS102", "?CS101 Basics", "?CS102 (Logic)"]),
        ("MATH 221 or Phys 101", ["1:MATH 221,Phys 101"]),
        ("CS101. Some algebra is recommended.", ["1:CS101", "?Some algebra is recommended"]),
        ("CS101; CS102 or CS103 recommended", ["1:CS101", "?CS102 or CS103 recommended"]),
        ("CS101 and GPA >= 3.0", ["1:CS101", "?GPA >= 3.0"]),
        ("CS101 and SQL", ["1:CS101", "?SQL"]),
    ],
)
def test_wording_is_read_as_a_registrar_means_it(text, rule):
    assert read(text) == rule


@pytest.mark.parametrize(
    "text",
    [
        *("B2", "TBA", "GPA 3.0", "IELTS 6.5", "TOEFL 100", "Level 100", "2nd-year", "16+"),
        "Knowledge of C, SQL and HTML5 or CSS3",
        "One of the tutors must agree",
        "60 credits in mathematics",
        "CS101 (recommended)",
        "Recommended: CS101, CS102",
        "CS101 and CS102 are helpful",
        "Not open to those who took CS101 or CS102",
        "CS101 or CS102, may be taken concurrently",
        "C or better in CS101 or CS102",
    ],
)
def test_prose_that_resembles_a_rule_bars_nobody_and_is_kept_whole(text):
    assert read(text) == [f"?{text}"]


def test_an_unknown_word_is_a_code_if_the_catalogues_codes_look_like_it():
    assert read("ALG and GEO", known=["ALG"]) == ["1:ALG", "1:GEO"]
    assert read("B2", known=["A1"]) == ["1:B2"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("CS101 and CS102 or CS103", "ambiguous"),
        ("CS101, CS102 or CS103", "ambiguous"),
        ("one of CS101 or CS102, and CS103", "ambiguous"),
        ("2 of (CS101 or CS102, CS103)", "ambiguous"),
        ("2 of (CS101 and CS102, CS103)", "ambiguous"),
        ("3 of (CS101, CS102, CS101)", "nobody could meet"),
        ("(CS101 or CS102", "not closed"),
        ("CS101)", "out of place"),
        ("CS101 and", "ends where a course should follow"),
        ("(" * 13 + "CS101" + ")" * 13, "nested more than 12"),
        pytest.param("CS101 or " * 300, "longer than the limit", id="long"),
        pytest.param(
            " or ".join(f"(AA{n}0 and BB{n}0)" for n in range(20)), "256 groups", id="explosive"
        ),
    ],
)
def test_what_cannot_be_read_is_refused_with_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)
