"""Statuses, terms, credits and grades as registrars record them."""

import shutil

import pytest

import rageear

from .helpers import graph, of_course, refusal, said, values

COURSES = """code,title,language,credits,prerequisites,repeatable,grade_scale
AB101,Algebra,en,6 CFU,,,
AB102,Botany,en,3 hours.,AB101 with a grade of C or better,,
AB103,Choir,en,1 TO 4 hours,,yes,
AB104,Drawing,en,n/a,AB101,,18..30
"""


@pytest.fixture(scope="module")
def _college(tmp_path_factory):
    root = tmp_path_factory.mktemp("college")
    (root / "courses.csv").write_text(COURSES)
    (root / "students.csv").write_text("id,name\nS1,Student One\n")
    (root / "plans.csv").write_text("plan,course,group\nP,AB103,Arts\n")
    rageear.open(root / "store").import_files(root, source="registry")
    return root / "store"


@pytest.fixture
def college(_college, tmp_path):
    return rageear.open(shutil.copytree(_college, tmp_path / "college"))


@pytest.fixture
def record(college, folder):
    """Import S1's results, and say which courses are then open and how many credits are earned."""

    def run(header, *rows, **files):
        table = "\n".join([f"student,course,{header}", *(f"S1,{row}" for row in rows)])
        run.report = college.import_files(folder({"results.csv": table} | files))
        codes = [row["code"].value[-1] for row in college.query("eligibility", student="S1")]
        return "".join(codes), college.catalogue().student("S1").earned

    return run


@pytest.mark.parametrize(
    ("status", "standing"),
    [
        ("Transfer credit", ("234", 6)),
        ("exempt", ("234", 0)),
        ("waived", ("234", 0)),
        ("superato", ("234", 6)),
        ("Incomplete", ("3", 0)),
        ("W", ("13", 0)),
        ("audit", ("13", 0)),
    ],
)
def test_each_status_counts_as_it_should(record, status, standing):
    assert record("status", f"AB101,{status}") == standing


@pytest.mark.parametrize(
    ("grade", "standing"),
    [("B+", ("234", 6)), ("c-", ("34", 6)), ("F", ("13", 0)), ("W", ("13", 0)), ("", ("3", 0))],
)
def test_a_letter_grade_needs_neither_a_status_nor_a_scale(record, grade, standing):
    assert record("grade", f"AB101,{grade}") == standing


def test_completed_says_only_that_there_is_a_grade(record):
    assert record("status,grade", "AB101,Completed,F", "AB104,Completed,12") == ("13", 0)
    assert record("status,grade", "AB101,passed,F")[1] == 6
    assert 'F means "failed", but the status counts' in said(record.report.notes)


@pytest.mark.parametrize(
    ("scale", "minimum", "enough", "too_low"),
    [
        ("", "70%", "70 %", "55%"),
        ("D < C < B < A", "C", "A-", "C-"),
        ("18..30", "24", "30 e lode", "22/30"),
    ],
)
def test_grades_are_compared_as_people_write_them(
    record, college, folder, scale, minimum, enough, too_low
):
    table = (
        f"code,title,prerequisites,grade_scale\nAB101,A,,{scale}\nAB102,B,AB101 (min. {minimum}),"
    )
    college.import_files(folder({"courses.csv": table}, "scale"))
    assert "2" not in record("status,grade", f"AB101,passed,{too_low}")[0]
    assert "2" in record("status,grade", f"AB101,passed,{enough}")[0]
    assert record.report.notes == []


def test_a_fraction_of_another_number_is_not_taken_for_its_numerator(record, college, folder):
    table = "code,title,prerequisites\nAB101,A,\nAB102,B,AB101 (min. 60%)"
    college.import_files(folder({"courses.csv": table}, "scale"))
    assert "2" not in record("status,grade", "AB101,passed,45/100")[0]
    assert "2" in record("status,grade", "AB101,passed,45/50")[0]
    assert college.catalogue().student("S1").results[0].grade == "45/50"


def test_a_course_in_both_columns_may_be_taken_alongside(record, college, folder):
    table = "code,title,prerequisites,corequisites\nAB102,B,AB101,AB101"
    college.import_files(folder({"courses.csv": table}, "both"))
    assert "2" in record("status", "AB101,failed")[0]


def test_a_number_is_a_pass_by_the_courses_scale(record, college):
    record("grade,term", "AB104,17,2025", "AB104,18,2026")
    assert [r.status for r in college.catalogue().student("S1").results] == ["failed", "passed"]


def test_a_grade_that_cannot_be_compared_is_trusted_and_shown(record, college):
    assert record("status,grade", "AB101,passed,3.7")[0] == "234"
    (botany,) = college.recommend("Botany", student="S1", top=1)
    assert botany.to_check == ["a grade of C or better in AB101"]


def test_a_registrars_own_words_can_be_mapped(record, college, folder):
    table = folder({"results.csv": "student,course,status\nS1,AB101,GODK"}, "first")
    assert "A table of rules can say what your own word means" in refusal(college, table)[0]
    assert record("status", "AB101,GODK", **{"rules.csv": "word,meaning\ngodk,passed"})[1] == 6


@pytest.mark.parametrize(
    ("enrolled", "failed", "open"),
    [("Fall 2025", "2026 Spring", "13"), ("2026 Fall", "Spring 2026", "3"), ("Wet", "Dry", "3")],
)
def test_the_latest_outcome_counts(record, enrolled, failed, open):
    assert record("status,term", f"AB101,enrolled,{enrolled}", f"AB101,failed,{failed}")[0] == open
    assert ("A table of terms states it" in said(record.report.notes)) == (enrolled == "Wet")


def test_a_table_states_any_other_calendar(record):
    rows = "AB101,enrolled,Wet", "AB101,failed,Dry"
    assert record("status,term", *rows, **{"terms.csv": "term,order\nWet,1\nDry,2"})[0] == "13"


def test_a_later_failure_does_not_undo_a_pass(record):
    assert record("status,term", "AB101,passed,2025", "AB101,failed,2026") == ("234", 6)


def test_each_pass_in_a_repeatable_course_earns_its_own_credits(record, college, folder):
    college.import_files(folder({"students.csv": "id,plan\nS1,P"}, "plans"))
    rows = "AB103,pass,2025,3", "AB103,pass,2026,", "AB101,pass,2025,", "AB101,pass,2026,"
    assert record("status,term,credits", *rows) == ("3", 3 + 1 + 6)
    assert college.catalogue().student("S1").credits["P", "Arts"].earned == 4
    assert record("status,term", "AB103,enrolled,2027")[0] == ""


def test_credits_that_vary_are_a_range_to_filters(college):
    def codes(**filters):
        return sorted(course.code for course in college.recommend("art", **filters))

    assert college.catalogue().course("AB103").credits_in_words == "1–4 credits"
    assert codes(credits=3) == ["AB102", "AB103"]
    assert codes(min_credits=4) == ["AB101", "AB103"]
    assert codes(max_credits=2) == ["AB103"]


def test_one_number_from_another_source_ends_the_range(college, folder):
    college.import_files(folder({"courses.csv": "code,title,credits\nAB103,Choir,2"}))
    assert of_course(college, "AB103", "rg:credits|rg:mostCredits") == ["2"]


def test_a_permission_and_a_substitution_are_one_students_and_private(record, college):
    public = graph(college, students=False)
    assert record("status", "AB104,permitted") == ("134", 0)
    assert record("status,credits,counts_as", "OLD 7,passed,5,AB101") == ("234", 5)
    assert graph(college, students=False) == public
    assert [r.course.code for r in college.catalogue().student("S1").results] == ["AB104", "OLD 7"]


def test_a_course_that_only_a_result_named_is_public_once_a_rule_names_it(record, college, folder):
    record("status", "ZOO900,passed")
    college.import_files(folder({"courses.csv": "code,title,prerequisites\nAB105,E,ZOO900"}, "b"))
    assert college.catalogue().course("ZOO900").external
    assert values(college, "?c a rg:ExternalCourse ; rg:code ?x") == ["ZOO900"]
    assert "AB105" in [row["code"].value for row in college.query("eligibility", student="S1")]
