import pytest

from .helpers import (
    ZOOLOGY,
    ZOOLOGY_LESSON,
    codes,
    correct,
    graph,
    move_whales,
    of_course,
    refusal,
    said,
    values,
    whales_courses,
)

NO_ZOOLOGY = (ZOOLOGY, ""), (ZOOLOGY_LESSON, "")


def test_replace_leaves_what_a_first_import_of_the_source_would(small, empty, edited):
    source = edited(*NO_ZOOLOGY, ("Algebra,6", "Algebra,"), ("S1,AL100,failed,2025\n", ""))
    report = small.import_files(source, replace=True)
    assert report.removed == {"course": 1, "lesson": 1, "result": 1}
    empty.import_files(source)
    assert graph(small) == graph(empty)
    assert small.import_files(edited(), replace=True).added == report.removed


def test_replace_from_a_new_folder_leaves_another_faculty_alone(small, edited, folder):
    law = "code,title,language\nLA100,Law,en\nAL100,Algebra,en\n"
    small.import_files(folder({"courses.csv": law}, "law"), replace=True)
    assert codes(small) == ["AL100", "BO200", "LA100", "ZO300"]
    small.import_files(edited(*NO_ZOOLOGY, name="next year"), replace=True, source=str(edited()))
    assert codes(small) == ["AL100", "BO200", "LA100"]


def test_a_course_that_two_faculties_list_stays_when_one_drops_it(small, edited, folder):
    small.import_files(folder({"courses.csv": "code,title\nLA100,Law\nZO300,Zoology\n"}, "law"))
    report = small.import_files(edited(*NO_ZOOLOGY), replace=True)
    assert "course ZO300: Kept, since another source lists it" in said(report.notes)
    assert "ZO300" in codes(small)


def test_replace_reaches_what_any_earlier_year_added(small, edited):
    small.import_files(edited((ZOOLOGY, ZOOLOGY + "LA100,Law,3,en,,\n"), name="2"), source="c")
    small.import_files(edited(name="3"), source="c")
    assert small.import_files(edited(name="4"), replace=True, source="c").removed == {"course": 1}


def test_replace_touches_only_the_kinds_of_table_that_it_is_given(small, edited):
    source = edited(*NO_ZOOLOGY)
    report = small.import_files(source / "courses.csv", replace=True, source=str(source))
    assert report.removed == {"course": 1, "lesson": 1}
    assert len(values(small, "?x a rg:Result")) == 3


def test_one_terms_results_do_not_replace_all_the_years(small, folder):
    results = "student,course,status,term\nS1,AL100,passed,2026\n"
    small.import_files(folder({"results.csv": results}, "exams"), replace=True)
    assert values(small, "?r rg:status ?x") == ["failed", "passed", "passed"]


@pytest.mark.parametrize(
    "edit",
    [
        '?c rdfs:comment "Ask the dean"',
        '?c rg:hasLesson <urn:l> . <urn:l> a rg:Lesson ; rdfs:label "Extra"',
        '?l rdfs:comment "The best one"',
    ],
)
def test_a_course_that_a_steward_added_to_is_kept_and_reported(small, edited, edit):
    small.update(f'INSERT {{ {edit} }} WHERE {{ ?c rg:code "ZO300" ; rg:hasLesson ?l }}')
    report = small.import_files(edited(*NO_ZOOLOGY), replace=True)
    assert "a steward changed it, so it is kept" in said(report.conflicts)
    assert "ZO300" in codes(small)
    small.import_files(edited(*NO_ZOOLOGY), replace=True, overwrite=True)
    assert "ZO300" not in codes(small)
    assert values(small, "?l a rg:Lesson ; rdfs:label ?x") == ["Leaves", "Matrices"]


@pytest.mark.parametrize("share", [False, True])
def test_a_lesson_that_a_steward_gave_to_another_course_outlives_its_own(small, edited, share):
    move_whales(small, share=share)
    report = small.import_files(edited(*NO_ZOOLOGY), replace=True)
    assert "a steward changed it, so it is kept" in said(report.conflicts)
    assert (codes(small), whales_courses(small)) == (["AL100", "BO200"], ["BO200"])


def test_a_value_that_a_steward_corrected_outlives_the_sources(small, edited):
    correct(small, "AL100", "rg:credits", 8)
    assert small.import_files(edited(("Algebra,6", "Algebra,")), replace=True).conflicts
    assert of_course(small, "AL100", "rg:credits") == ["8"]


def test_a_removed_course_that_a_rule_names_becomes_external(small, edited):
    rule = "and CH100", "and CH100 and ZO300"
    small.import_files(edited(rule, *NO_ZOOLOGY), replace=True)
    assert values(small, "?c a rg:ExternalCourse ; rg:code ?x") == ["CH100", "ZO300"]


def test_a_course_that_students_took_stays_as_an_external_one_until_it_returns(small, edited):
    taken = "S1,CH100", "S1,ZO300"
    report = small.import_files(edited(taken, *NO_ZOOLOGY), replace=True)
    assert "Students have results in it" in said(report.notes)
    student = small.catalogue().student("S1")
    (result,) = (result for result in student.results if result.status == "passed")
    assert (result.course.title, result.course.external, student.earned) == ("Zoology", True, 3)
    assert "ZO300" not in str(graph(small, students=False))

    report = small.import_files(edited(taken, ("Zoology,3", "Animals,4")), replace=True)
    assert report.conflicts == []
    assert of_course(small, "ZO300", "rdfs:label|rg:credits|owl:deprecated") == ["4", "Animals"]


def test_a_course_cannot_go_while_its_lessons_are_still_listed(small, edited):
    (problem,) = refusal(small, edited((ZOOLOGY, "")), replace=True)
    assert problem.startswith("lessons.csv, row 4: it belongs to course ZO300")


def test_a_student_and_a_plan_go_together_with_their_rows(empty, folder):
    def tables(*ids):
        return folder(
            {
                "courses.csv": "code,title\nA1,Algebra",
                "plans.csv": "plan,course\n" + "".join(f"P{n},A1\n" for n in ids),
                "students.csv": "id\n" + "".join(f"{n}\n" for n in ids),
                "results.csv": "student,course,status\n" + "".join(f"{n},A1,passed\n" for n in ids),
            }
        )

    empty.import_files(tables(1, 2))
    report = empty.import_files(tables(1), replace=True)

    assert report.conflicts == []
    assert report.removed == {"plan": 1, "plan entry": 1, "student": 1, "result": 1}
