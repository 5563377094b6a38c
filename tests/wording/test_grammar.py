import csv

import pytest

from rageear.wording.expression import EVERYONE, worded
from rageear.wording.nesting import nested
from rageear.wording.normal_form import normal_form
from rageear.wording.reader import Reader

BIOLOGY = dict.fromkeys(["BIO 1", "BIO 10A", "BIO 10B", "BIO 101", "BIO 102"], "") | {
    "BIO 103": "Genetics"
}
COMPUTING = dict.fromkeys(["CS101", "CS102", "CS103", "6.042", "R&D (A)"], "")


def read(text, titles=BIOLOGY, others=(), definitions=None):
    """The rule, then ``+`` corequisites, ``-`` exclusions, ``?`` things to check, ``!`` doubt."""
    rows = [("", other) for other in others]
    reading = Reader(titles, lambda: rows, definitions).read(text)
    rules = normal_form(reading.rule)
    parts = [worded(rule)] if (rule := nested(rules.groups)) != EVERYONE else []
    parts += [f"{rules.credits:g} earned"] * bool(rules.credits)
    parts += [f"+{code}" for code in rules.corequisites] + [f"-{c}" for c in reading.not_after]
    return " ".join(parts + ["?"] * bool(rules.to_check) + ["!"] * bool(reading.doubts))


KINDS = {
    "BIO 101 or 102": "BIO 101 or BIO 102",
    "BIO 101 and 102": "BIO 101 and BIO 102",
    "BIO 101/102": "BIO 101 or BIO 102",
    "BIO 10A-B": "BIO 10A and BIO 10B",
    "BIO 101. Corequisite: BIO 102": "BIO 101 +BIO 102",
    "BIO 101 (coreq)": "+BIO 101",
    "BIO 101(c)": "+BIO 101",
    "BIO 101 (consigliato)": "?",
    "BIO 101 (推奨)": "?",
    "BIO 101 or (BIO 102 and honours standing)": "BIO 101 or BIO 102 ?",
    "BIO 101 or any lab course (BIO 102 or BIO 103)": "BIO 101 or BIO 102 or BIO 103 ?",
    "Two years of school biology or BIO 1": "?",
    "BIO 101 or BIO 102, and BIO 103": "(BIO 101 or BIO 102) and BIO 103",
    "BIO 101, and either BIO 102 or BIO 103": "BIO 101 and (BIO 102 or BIO 103)",
    "BIO 101 and BIO 102, or consent of tutor": "(BIO 101 and BIO 102) or consent of tutor",
    "(BIO 101, BIO 102)/consent of tutor": "(BIO 101 and BIO 102) or consent of tutor",
    "BIO 101 with a grade of C– or better": "BIO 101 (grade C- or better)",
    "2 of BIO 101/BIO 102/BIO 103": "2 of (BIO 101, BIO 102, BIO 103)",
    "One of the following courses, BIO 101, BIO 102, or BIO 103": "BIO 101 or BIO 102 or BIO 103",
    "BIO 101 or placement test (PT) score of 40": "BIO 101 or placement test (PT) score of 40",
    "Open to Nursing, BSc; Midwifery, BSc; or Pharmacy, MSc students": "?",
    "Prerequisite(s): BIO 101": "BIO 101",
    "BIO 101 y BIO 102": "BIO 101 and BIO 102",
    "BIO 101 e (BIO 102 oppure BIO 103)": "BIO 101 and (BIO 102 or BIO 103)",
    "BIO 101 または BIO 102": "BIO 101 or BIO 102",
    "Nessuna": "",
    "Genetics": "BIO 103",
    "BIO 101/consent of tutor": "BIO 101 or consent of tutor",
    "BIO 101/ZOO 900": "BIO 101 or ZOO 900",
    "BIO 1. Open to seniors": "BIO 1 ?",
    "BIO 101. BIO 102 is recommended": "BIO 101 ?",
    "Prior or concurrent enrolment in BIO 101": "+BIO 101",
    "Two courses from BIO 101, BIO 102, BIO 103": "2 of (BIO 101, BIO 102, BIO 103)",
    "grade of B or better in BIO 101": "BIO 101 (grade B or better)",
    "Must have passed BIO 101": "BIO 101",
    "( BIO 101 OR BIO 102 ) AND SENIOR STANDING ONLY": "BIO 101 or BIO 102 ?",
    "BIO 1O1": "? !",
}
RELATIVES = {
    "BIO 101 und (BIO 102 oder BIO 103)": "BIO 101 and (BIO 102 or BIO 103)",
    "Préalables : BIO 101 et (BIO 102 ou BIO 103)": "BIO 101 and (BIO 102 or BIO 103)",
    "( ( BIO 101 E BIO 102 ) OU ( BIO 103 ) )": "(BIO 101 and BIO 102) or BIO 103",
    "BIO 101 MIN CC veya BIO 102": "BIO 101 (grade CC or better) or BIO 102",
    "BIO 101-103": "BIO 101 and BIO 102 and BIO 103",
    "BIO 1. Not open to students who have passed BIO 101": "BIO 1 -BIO 101",
    "BIO 1. Antirequisite: BIO 101, BIO 102": "BIO 1 -BIO 101 -BIO 102",
    "BIO 1, credit or concurrent enrollment in BIO 102": "BIO 1 +BIO 102",
    "BIO 1; BIO 101 are required. BIO 102; BIO 103 are recommended.": "BIO 1 and BIO 101 ?",
    "BIO 101 or BIO 102, may be taken concurrently": "?",
    "BIO 1 or a higher course (BIO 101, BIO 102 or BIO 103)": (
        "BIO 1 or BIO 101 or BIO 102 or BIO 103 ? !"
    ),
    "BIO 1 or a higher level biology course (BIO 101 or BIO 102)": "BIO 1 or BIO 101 or BIO 102 ?",
    "BIO 101 or registration therein": "+BIO 101",
    "BIO 101 and BIO 102, or concurrent enrollment": "+BIO 101 +BIO 102",
    "BIO 101 or equivalent and BIO 102": "(BIO 101 or equivalent) and BIO 102",
    "one of BIO 101/BIO 102, and BIO 103": "(BIO 101 or BIO 102) and BIO 103",
    "BIO 1 or higher level course (BIO 101 or BIO 102)": "BIO 1 or BIO 101 or BIO 102 ?",
    "Either (a) all of BIO 1, BIO 101 or (b) BIO 102; or (c) BIO 103": (
        "(BIO 1 and BIO 101) or BIO 102 or BIO 103"
    ),
    "Either (a) BIO 1 or (b) BIO 101; and either a) BIO 102 or b) BIO 103": (
        "(BIO 1 or BIO 101) and (BIO 102 or BIO 103)"
    ),
    "(1) BIO 1 or BIO 101 and (2) BIO 102": "(BIO 1 or BIO 101) and BIO 102",
    "Either BIO 1 or both BIO 101 and BIO 102": "BIO 1 or (BIO 101 and BIO 102)",
    "BIO 103, and either BIO 1 or all of BIO 101, BIO 102": (
        "(BIO 1 or (BIO 101 and BIO 102)) and BIO 103"
    ),
    "BIO 10A with a grade of B or better": "BIO 10A (grade B or better)",
    "BIO 10A, B or better": "BIO 10A (grade B or better)",
    "BIO 10A and B": "BIO 10A and BIO 10B",
    "BIO 10A or 104": "BIO 10A or BIO 104",
    "ZOO or BIO 101": "BIO 101 or ZOO 101",
    "Biology 101 and 102": "BIO 101 and BIO 102",
    "BIO (101 or 102)": "BIO 101 or BIO 102",
    "BIO 1. [1-0-2]": "BIO 1 ?",
    "Consent. (Formerly known as BIO 900.)": "?",
    "Consent. Credit will be granted for only one of BIO 101, BIO 102": "?",
    "BIO 1 must be taken before BIO 101": "BIO 1 ?",
    "Seniors. BIO 101, or equivalent, is recommended for all": "?",
    "One of (a) all of BIO 1, BIO 101 or (b) BIO 102": "(BIO 1 and BIO 101) or BIO 102",
    "Cannot be taken before BIO 101": "BIO 101",
    "Must be taken before BIO 102": "?",
    "Propedeutico a BIO 103": "?",
    "Replaces BIO 103": "?",
    "BIO 101を履修していなくてもよい": "?",
    "BIO 1 and BIO 101. BIO 102 may be substituted for BIO 101.": "BIO 1 and (BIO 101 or BIO 102)",
    "BIO 101 (BIO 102 is also accepted)": "BIO 101 or BIO 102",
    "Majors must have BIO 101; all other students must have BIO 102": "BIO 101 or BIO 102 ?",
    "Soit BIO 101, soit BIO 102": "BIO 101 or BIO 102",
    "Mindestens zwei der Module BIO 101, BIO 102, BIO 103": "2 of (BIO 101, BIO 102, BIO 103)",
    "BIO 101 and BIO 102 (both may be taken concurrently)": "+BIO 101 +BIO 102",
    "BIO 1 and BIO 102 with a grade of C or better in each": (
        "BIO 1 (grade C or better) and BIO 102 (grade C or better)"
    ),
    "BIO 101 eller BIO 102": "BIO 101 or BIO 102 !",
    "(BIO 101, 102, , or )": "BIO 101 or BIO 102 or a missing course !",
    "BIO 101 con voto minimo 24/30": "BIO 101 (grade 24 or better)",
    "BIO 101 Offered: with BIO 102": "BIO 101 ?",
    "BIO 1 and 101 (or BIO 102 and 103)": "(BIO 1 and BIO 101) or (BIO 102 and BIO 103)",
    "either BIO 101 and BIO 102, or consent": "(BIO 101 and BIO 102) or consent",
    "One of BIO 900 (2020), 901 (2021)": "BIO 900 or BIO 901 ?",
    "BIO 1, 101 and 102 or consent": "BIO 1 and ((BIO 101 and BIO 102) or consent)",
    "BIO 101 or preferably BIO 102": "BIO 101 or BIO 102",
    "BIO 001 or BIO 0101": "BIO 1 or BIO 101",
    "BIO 101 or BIO 101S": "BIO 101 or BIO 101S",
    "BIO 101, 102 or 103, BIO 1": "BIO 1 and (BIO 101 or BIO 102 or BIO 103)",
    "A 300- or 400-level course": "?",
    "either BIO 1, both BIO 101 and 102, or BIO 103": "BIO 1 or (BIO 101 and BIO 102) or BIO 103",
    "for B.Sc. Nursing students: BIO 101": "? !",
    "All of (a) one of BIO 1, BIO 101 (b) BIO 102": "(BIO 1 or BIO 101) and BIO 102",
    "Prerequisite, BIO 1; pre- or corequisite, BIO 101": "BIO 1 +BIO 101",
    "BIO 1 and one course above BIO 101": "BIO 1 ?",
    "BIO 1. Corequsite: BIO 101": "BIO 1 +BIO 101",
    "BIO 101 (preferred) or BIO 102": "BIO 101 or BIO 102 ?",
}


@pytest.mark.parametrize(("text", "rule"), (KINDS | RELATIVES).items())
def test_each_kind_of_wording_is_read_as_it_is_meant(text, rule):
    assert read(text) == rule


def test_every_kind_that_was_collected_is_among_them(shared):
    with (shared / "catalogues" / "wording.tsv").open(encoding="utf-8") as file:
        assert {row["wording"] for row in csv.DictReader(file, delimiter="\t")} == KINDS.keys()


def test_a_typing_error_names_the_near_match():
    assert "BIO 101" in "".join(Reader(BIOLOGY).read("BIO 1O1").doubts)


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("None.", ""),
        ("cs 101", "CS101"),
        ("CS101; ...", "CS101"),
        ("R&D (A)", "R&D (A)"),
        ("18.05;6.3720|6.3900", "(6.3720 or 6.3900) and 18.05"),
        ("CS101, CS102, or CS103", "CS101 or CS102 or CS103"),
        ("CS101 + CS102", "CS101 and CS102"),
        ("2 of (CS101; CS102; CS103)", "2 of (CS101, CS102, CS103)"),
        ("At least two of the following: CS101, CS102 or CS103", "2 of (CS101, CS102, CS103)"),
        ("6.042 and one of CS101, CS102", "6.042 and (CS101 or CS102)"),
        ("CS101 (grade >= 24)", "CS101 (grade 24 or better)"),
        ("CS101 (min. 2,5)", "CS101 (grade 2.5 or better)"),
        ("CS101 and a minimum of 60 credits", "CS101 60 earned"),
        ("CS101 or 60 credits", "CS101 or 60 earned credits"),
        ("7,5 ECTS", "7.5 earned"),
        ("CS101 (or equivalent)", "CS101 or equivalent"),
        ("CS101 and permission of instructor", "CS101 ?"),
        ("CS101 Basics or CS102 (Logic)", "CS101 or CS102 ?"),
        ("MATH 221 or Phys 101", "MATH 221 or Phys 101"),
        ("CS101; CS102 or CS103 recommended", "CS101 ?"),
        ("CS101 and GPA >= 3.0", "CS101 ?"),
    ],
)
def test_plain_notations(text, rule):
    assert read(text, COMPUTING) == rule


@pytest.mark.parametrize(
    "text",
    [
        *("B2", "TBA", "GPA 3.0", "IELTS 6.5", "TOEFL 100", "Level 100", "2nd-year", "16+"),
        "Knowledge of C, SQL and HTML5 or CSS3",
        "One of the tutors must agree",
        "60 credits in mathematics",
        "Recommended: CS101, CS102",
        "CS101 and CS102 are helpful",
    ],
)
def test_prose_that_resembles_a_rule_bars_nobody(text):
    assert read(text, COMPUTING) == "?"


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("CS101 and CS102 or CS103", "(CS101 and CS102) or CS103 !"),
        ("CS101, CS102 or CS103", "CS101 or CS102 or CS103 !"),
        ("3 of (CS101, CS102, CS101)", "? !"),
        ("(CS101 or CS102", "CS101 or CS102 !"),
        pytest.param("CS101 or " * 300, "? !", id="long"),
        pytest.param(" or ".join(f"(AA{n}0 and BB{n}0)" for n in range(1, 20)), "? !", id="vast"),
    ],
)
def test_what_has_no_single_reading_is_doubted_and_read_leniently(text, rule):
    assert read(text, COMPUTING) == rule


def test_other_rows_tell_what_one_row_cannot():
    others = ["BIO 102 or BIO 103"]
    assert (
        read("BIO 101 and BIO 102 or BIO 103", others=others) == "BIO 101 and (BIO 102 or BIO 103)"
    )


def test_a_steward_can_define_names_and_add_words():
    own = {
        "Life Science (GIR)": "BIO 101 or BIO 102",
        "first-year standing": "everyone",
        "och": "and",
    }
    assert read("life science (GIR) och BIO 1", definitions=own) == "BIO 1 and (BIO 101 or BIO 102)"
    assert read("BIO 1 or first-year standing", definitions=own) == ""


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("ART100H1/ ARTB07H3/ ARTC08H3", "ART100H1 or ARTB07H3 or ARTC08H3"),
        ("ARTB07H3 or ART100H1", "ART100H1 or ARTB07H3"),
        ("ART100H1/ (ARTB07H3, ARTC08H3)", "ART100H1 or (ARTB07H3 and ARTC08H3)"),
        ("ART100H1 and the major ARTS13", "ART100H1 ?"),
    ],
)
def test_a_code_unlike_the_catalogues_counts_beside_one_that_is_like_them(text, rule):
    assert read(text, dict.fromkeys((f"ART{n}H1" for n in range(100, 200)), "")) == rule


@pytest.mark.parametrize("code", ["T BIO 101", "E E 351", "CS&SS 509"])
def test_an_unknown_subject_may_have_several_parts_where_known_ones_do(code):
    assert read(f"BIO 102 or {code}", BIOLOGY | {"POL S 101": ""}) == f"BIO 102 or {code}"


def test_the_two_halves_of_a_course_are_both_needed():
    titles = dict.fromkeys(["ART 215D1", "ART 215D2", "ART 216"], "")
    assert read("ART 215D1/D2 or 216", titles) == "(ART 215D1 and ART 215D2) or ART 216"


def test_commas_that_may_make_pairs_let_in_either_reading():
    reading = Reader(BIOLOGY).read("BIO 1, BIO 101 or BIO 102, BIO 103")
    groups = [
        {option.code for option in group.options} for group in normal_form(reading.rule).groups
    ]

    def admits(*numbers):
        return all(group & {f"BIO {n}" for n in numbers} for group in groups)

    assert reading.doubts
    assert (admits(1, 101), admits(102, 103), admits(1, 103)) == (True, True, False)


def test_a_language_level_is_not_a_serial_number_without_its_zeros():
    assert read("Level A2", {"A000002": ""}) == "?"


SPELT_OUT = dict.fromkeys(
    ["CMPSC 16", "CS 9", "CH E 110A", "MCELLBI 102", "MCELLBI C130", "BIOLOGY 1A", "LING 200"], ""
)


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("Computer Science 16", "CMPSC 16"),
        ("Chemical Engineering 110A", "CH E 110A"),
        ("Molecular and Cell Biology C130 or 102", "MCELLBI 102 or MCELLBI C130"),
        ("Chemical and Biomolecular Engineering 110A", "CH E 110A"),
        ("Bio 1A", "BIOLOGY 1A"),
        ("Linguistics 214 and 200", "LING 200 and LING 214"),
        ("Calculus 9", "?"),
    ],
)
def test_a_subject_may_be_spelt_out(text, rule):
    assert read(text, SPELT_OUT | {f"ART {n}": "" for n in range(100, 160)}) == rule


def test_any_sign_may_stand_between_subject_and_number():
    titles = dict.fromkeys((f"ART*{n}" for n in range(1000, 1060)), "")
    text = "(1 of ART*1000, ART*2000) (1 of ART*1001, ZOO*1002)"
    assert read(text, titles) == "(ART*1000 or ART*2000) and (ART*1001 or ZOO*1002)"


def test_commas_mean_and_in_a_catalogue_that_only_ever_writes_or():
    titles = dict.fromkeys((f"ART {n}" for n in range(100, 200)), "")
    others = [f"ART {n}, ART {n + 1}" for n in range(100, 180)]
    others += [f"one of ART {n}, ART {n + 1}" for n in range(100, 110)]
    assert read("ART 190, ART 192", titles, others) == "ART 190 and ART 192"


def test_a_long_rule_whose_grouping_is_in_doubt_asks_for_any_one_course():
    codes = [f"ART {n}" for n in range(100, 112)]
    text = f"{', '.join(codes[:6])} and {codes[6]} or {codes[7]}, and {' and '.join(codes[8:])}"
    assert read(text, dict.fromkeys(codes, "")) == " or ".join(codes) + " !"


@pytest.mark.parametrize(
    "text", ["credit or registration in BIO 101", "BIO 101 or currently enrolled"]
)
def test_being_enrolled_in_a_course_may_be_enough(text):
    assert read(text) == "+BIO 101"


def test_brackets_may_free_one_course_of_a_range_and_an_address_names_none():
    assert read("BIO 10A-B (10B may be taken concurrently)") == "BIO 10A +BIO 10B ?"
    assert read("See https://bio101.example.edu/") == "?"
