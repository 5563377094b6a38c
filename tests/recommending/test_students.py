"""Recommendations for the demo's students."""

import pytest

from rageear.errors import InvalidData


def open_to(university, **who):
    return {course.code for course in university.recommend("study", method="sump", top=20, **who)}


def blocked(university, code, question, **who):
    return next(
        course for course in university.recommend(question, **who).blocked if course.code == code
    )


def route(course):
    return [(step.stage, step.code, step.note) for step in course.route]


def test_only_what_the_student_may_take_is_recommended(demo):
    # CS100 stands in for CS101, CS220 was failed, CS201 is under way, and PH340 needs 20 credits.
    assert open_to(demo, student="S2") == {"AI301", "CS220"}


def test_a_new_result_counts_for_the_students_next_question(university):
    assert "CS220" in open_to(university, student="S2")

    university.update("""INSERT DATA { <student/S2> rg:hasResult
        [ a rg:Result ; rg:resultCourse <course/CS220> ; rg:status "passed" ] }""")

    assert "CS220" not in open_to(university, student="S2")


def test_the_plan_can_be_widened(demo):
    wider = open_to(demo, student="S2", outside_plan=True)

    assert {"AI301", "HI150"} <= wider
    assert "ST125" not in wider  # ST120 excludes it


def test_passed_courses_stand_in_for_a_record(demo):
    assert "CS201" not in open_to(demo, passed=[])
    assert open_to(demo, passed="cs100") >= {"CS201", "CS220"}
    assert "CS101" not in open_to(demo, passed="cs100")


def test_a_blocked_match_has_its_reason_and_route(demo):
    course = blocked(demo, "AI410", "deep neural networks", passed=[])

    assert course.reasons == ["needs AI301 (grade 24 or better)"]
    assert route(course) == [
        (1, "CS101", None),
        (1, "MA110", None),
        (1, "ST125", None),
        (2, "AI301", None),
    ]
    assert (course.route_credits, course.route_is_cheapest) == (26, True)


def test_a_route_does_not_shut_out_a_compulsory_course(demo):
    course = blocked(demo, "AI410", "deep neural networks", student="S1")

    assert {step.code for step in course.route} == {"CS101", "MA110", "MA100", "ST120", "AI301"}


def test_earned_credits_can_stand_in_for_a_course(university, folder):
    table = "code,title,prerequisites\nXX1,Juggling,(CS101 and 9 credits) or AI301 or 14 credits"
    university.import_files(folder({"courses.csv": table}))

    def is_open(passed):
        return "XX1" in [
            c.code for c in university.recommend("juggling", method="metadata", passed=passed)
        ]

    assert list(map(is_open, ["CS101", "CS101,PH340", "MA110,EC101", "MA110,EC101,PH340"])) == [
        False,
        True,
        False,
        True,
    ]
    course = blocked(university, "XX1", "juggling", passed="MA110,EC101", method="metadata")
    assert course.reasons == ["needs AI301 or CS101 or 14 earned credits"]
    assert course.route_credits == 5


def test_a_low_grade_means_taking_the_course_again(demo):
    course = blocked(demo, "AI410", "deep neural networks", student="S3")

    assert route(course) == [(1, "AI301", "again, for a better grade")]


def test_a_course_under_way_is_free_on_a_route(demo):
    course = blocked(demo, "CS320", "knowledge graphs and RDF", student="S2")

    assert (route(course), course.route_credits) == ([(1, "CS201", "under way")], 0)


def test_what_no_rule_can_decide_is_shown_to_check(demo):
    ethics = demo.recommend("ethics of technology", student="S3")[0]
    deep = demo.recommend("deep neural networks", passed="AI301")[0]

    assert (ethics.code, ethics.to_check) == ("PH340", ["permission of instructor"])
    assert (deep.code, deep.to_check) == ("AI410", ["a grade of 24 or better in AI301"])


def test_a_blocked_corequisite_blocks_the_course(university):
    university.update("INSERT DATA { <course/EC101> rg:requiresCredits 10 }")

    course = blocked(university, "EC230", "game theory", passed=[])

    assert course.reasons == ["must be taken with EC101, which needs 10 more earned credits"]
    assert course.route_credits == 10


def test_a_full_elective_group_blocks_its_other_courses(university):
    university.update("""INSERT DATA { <student/S3> rg:hasResult
        [ a rg:Result ; rg:resultCourse <course/CS220> ; rg:status "passed" ] ,
        [ a rg:Result ; rg:resultCourse <course/PH340> ; rg:status "enrolled" ] }""")

    course = blocked(university, "CS320", "knowledge graphs and RDF", student="S3")

    assert course.reasons == ['would exceed the 12 credits allowed in "Data and Society"']


def requires(course, other):
    return f"""<course/{course}> rg:requires [ a rg:Requirement ; rg:atLeast 1 ;
               rg:option [ a rg:Option ; rg:optionCourse <course/{other}> ] ] ."""


@pytest.mark.parametrize(
    ("triples", "message"),
    [
        (requires("MA110", "AI410"), "course MA110: Nobody could ever take it: it needs AI410"),
        (requires("EC101", "EC230"), "course EC101: Nobody"),
        (requires("ST125", "ST120"), "both ST120 and ST125, which exclude each other"),
    ],
)
def test_rules_that_nobody_could_satisfy_are_refused(university, triples, message):
    with pytest.raises(InvalidData, match=message):
        university.update(f"INSERT DATA {{ {triples} }}")


def test_a_cycle_with_a_way_round_is_accepted(university):
    assert university.update(f"INSERT DATA {{ {requires('CS220', 'CS320')} }}").version == 2
