"""Several sources feed one store, and none can undo or delete another's records."""

from importlib.resources import files

import pytest

from ..graphs import PROLOGUE
from .helpers import (
    FILES,
    ZOOLOGY,
    ZOOLOGY_LESSON,
    codes,
    correct,
    graph,
    of_course,
    refusal,
    said,
    values,
    vtt,
    workbook,
)

RESULTS = "student,course,status,grade,term\n"
TEXT = "rg:hasLesson/rg:hasChunk/rg:text"
NEEDS = "rg:requires/rg:option/rg:optionCourse/rg:code"


@pytest.fixture
def give(small, folder):
    """Import one table into ``small``, from the folder ``source``."""

    def give(source, table, text, **options):
        return small.import_files(folder({f"{table}.csv": text}, source), **options)

    return give


def result(university, course, term):
    return values(
        university,
        f'[ rg:resultCourse/rg:code "{course}" ; rg:term "{term}" ; rg:status|rg:grade ?x ]',
    )


def test_an_unchanged_catalogue_undoes_neither_a_pass_nor_a_correction(university, folder):
    tables = {
        "results.csv": RESULTS + "S2,CS201,passed,28,2026 Spring",
        "courses.csv": "code,title,credits\nCS220,Databases,9",
    }
    university.import_files(folder(tables))

    for options in ({}, {"replace": True}, {"overwrite": True}):
        report = university.import_files(files("rageear.demo") / "catalogue", **options)

        assert (report.version, report.conflicts) == (None, [])
        assert result(university, "CS201", "2026 Spring") == ["28", "passed"]
        assert of_course(university, "CS220", "rg:credits") == ["9"]


def test_the_claim_that_changed_last_is_shown_and_the_other_returns(small, edited, give):
    report = give("office", "courses", "code,title,credits\nAL100,Algebra,7")
    assert "credits: This replaces the value from the source" in said(report.notes)
    small.import_files(edited(("Algebra,6", "Algebra,8")))
    assert of_course(small, "AL100", "rg:credits") == ["8"]
    small.import_files(edited(("Algebra,6", "Algebra,")))
    assert of_course(small, "AL100", "rg:credits") == ["7"]


def test_replacing_a_small_source_leaves_the_large_one_that_it_overlaps(empty, folder):
    def faculty(name, *listed):
        rows = "".join(f"{code},Course {code},en\n" for code in listed)
        return folder({"courses.csv": "code,title,language\n" + rows}, name)

    science = faculty("science", *(f"SC{n}" for n in range(1, 51)))
    empty.import_files(science)
    empty.import_files(minor := faculty("minor", "SC1", "SC2", "MI1"))
    empty.import_files(minor, replace=True)
    assert len(codes(empty)) == 51

    report = empty.import_files(faculty("minor", "SC1"), replace=True)
    assert report.removed == {"course": 1}
    assert len(codes(empty)) == 50


def test_two_sources_in_one_import_may_list_the_same_course(small, edited, folder):
    law = folder({"courses.csv": "code,title,credits\nAL100,Algebra,7"}, "law")
    small.import_files([edited(), law])
    assert of_course(small, "AL100", "rg:credits") == ["7"]


def test_a_pass_outlives_the_row_that_enrolled_the_student(small, edited, give):
    give("exams", "results", RESULTS + "S1,AL100,passed,28,2026")
    small.import_files(edited(("S1,AL100,enrolled,2026\n", "")), replace=True)
    assert result(small, "AL100", "2026") == ["28", "passed"]

    assert give("exams", "results", RESULTS, replace=True).removed == {"result": 1}


def test_a_student_goes_when_the_last_faculty_drops_them(small, give):
    for faculty in ("arts", "law"):
        give(faculty, "students", "id,name\nS2,Student Two")
    assert give("arts", "students", "id,name", replace=True).removed == {}
    assert values(small, '[ rg:studentId "S2" ; rdfs:label ?x ]') == ["Student Two"]
    assert give("law", "students", "id,name", replace=True).removed == {"student": 1}


def test_a_record_is_kept_whole_for_the_parts_that_another_source_claims(small, edited, give):
    give("arts", "students", "id\nS2")
    give("exams", "results", RESULTS + "S2,AL100,passed,,2026")
    give("studio", "lessons", "course,number,title,transcript\nZO300,2,Fish,")

    notes = give("arts", "students", "id", replace=True).notes
    notes += small.import_files(edited((ZOOLOGY, ""), (ZOOLOGY_LESSON, "")), replace=True).notes

    assert "student S2: Kept, since another source says more about it" in said(notes)
    assert values(small, '[ rg:studentId "S2" ; rg:hasResult/rg:status ?x ]') == ["passed"]
    assert of_course(small, "ZO300", "rg:hasLesson/rdfs:label") == ["Fish"]


def test_a_corrected_result_loses_its_grade(small, give):
    give("exams", "results", RESULTS + "S1,BO200,passed,28,2026")
    give("exams", "results", RESULTS + "S1,BO200,failed,,2026")
    assert result(small, "BO200", "2026") == ["failed"]


FULL_ROWS = {
    "courses": {
        **{"code": "X1", "title": "X", "description": "About X", "credits": "6"},
        **{"discipline": "Mathematics", "level": "Master", "url": "https://example.edu/x"},
        **{"provider": "Us", "licence": "CC0", "terms": "Autumn", "retired": "yes"},
        **{"prerequisites": "AL100 and 30 credits and consent", "corequisites": "BO200 or ZO300"},
        **{"excludes": "CH100", "equivalent": "ZO300", "min_credits": "10", "language": "en"},
    },
    "lessons": {
        **{"course": "AL100", "number": "2", "title": "More"},
        **{"video_url": "https://example.edu/v", "transcript": "../source/whales.vtt"},
    },
    "plans": {
        **{"plan": "Q", "course": "AL100", "group": "G", "title": "A plan", "year": "1"},
        **{"term": "Autumn", "min_credits": "1", "max_credits": "9"},
    },
    "students": {"id": "S2", "name": "Two", "plan": "P"},
}
KEYS = {"courses": 2, "lessons": 2, "plans": 3, "students": 1}


@pytest.mark.parametrize("table", FULL_ROWS)
def test_emptying_every_cell_leaves_what_the_bare_row_would(small, edited, give, table):
    def rows(cells):
        return ",".join(FULL_ROWS[table]) + "\n" + ",".join(cells)

    edited()
    full = list(FULL_ROWS[table].values())
    bare = [*full[: KEYS[table]], *[""] * (len(full) - KEYS[table])]
    give("office", table, rows(bare))
    expected = graph(small)
    give("office", table, rows(full))
    assert graph(small) != expected

    assert give("office", table, rows(bare)).conflicts == []
    assert graph(small) == expected


def test_an_empty_cell_names_the_source_that_still_gives_a_value(small, edited, folder):
    moved = edited(("AL100 and CH100", ""), name="next year")
    (source,) = small.sources()

    notes = said(small.import_files(moved).notes)

    assert f'prerequisites: The cell is empty, but the source "{source.name}" gives' in notes
    assert f"import with `--source {source.name}`" in notes
    assert "Likewise" not in notes
    small.import_files(moved, source=source.name)
    assert of_course(small, "BO200", NEEDS) == []


def test_replace_from_a_new_folder_says_whose_place_it_may_take(small, edited):
    report = small.import_files(edited((ZOOLOGY, ""), (ZOOLOGY_LESSON, ""), name="b"), replace=True)
    assert report.removed == {}
    assert "This is a new source" in said(report.notes)
    assert f"--source {edited()}" in said(report.notes)


def test_a_failed_formula_is_no_empty_cell(small, folder):
    def book(algebra, botany):
        header = ["code", "title", "credits"]
        sheets = {
            "Courses": [header, ["AL100", "Algebra", algebra], ["BO200", "Botany", botany]],
            "Notes": [["a"], ["b"], ["c", "d", "#N/A"]],
        }
        small.import_files(folder({"a.xlsx": workbook(sheets)}, "office") / "a.xlsx")
        return [of_course(small, code, "rg:credits") for code in ("AL100", "BO200")]

    assert book(1, 2) == [["1"], ["2"]]
    assert book("#N/A", None) == [["1"], ["7.5"]]


def test_all_that_follows_from_a_wording_changes_with_it(small, give):
    def rule(source, wording):
        give(source, "courses", f"code,title,prerequisites\nZO300,Zoology,{wording}")
        return of_course(small, "ZO300", f"{NEEDS}|rg:requiresCredits|rg:toCheck")

    assert rule("a", "AL100 and 60 credits and consent") == ["60", "AL100", "consent"]
    assert rule("b", "BO200") == ["BO200"]
    assert rule("a", "AL100 and 60 credits and consent") == ["BO200"]
    assert rule("a", "CH100 and 60 credits and consent") == ["60", "CH100", "consent"]
    assert rule("b", "none") == []
    assert rule("b", "") == ["60", "CH100", "consent"]


def test_a_wording_leaves_another_sources_minimum_of_credits(small, give):
    give("a", "courses", "code,title,min_credits\nZO300,Zoology,30")
    give("b", "courses", "code,title,prerequisites\nZO300,Zoology,AL100")
    assert of_course(small, "ZO300", "rg:requiresCredits") == ["30"]


def test_a_rule_that_comes_back_finds_its_course_again(small, give):
    give("a", "courses", "code,title,prerequisites\nX10,X,ZO300")
    give("b", "courses", "code,title,prerequisites\nX10,X,AL100")
    give("source", "courses", FILES["courses.csv"].replace(ZOOLOGY, ""), replace=True)
    give("b", "courses", "code,title,prerequisites\nX10,X,")
    assert of_course(small, "X10", NEEDS) == ["ZO300"]


def test_a_transcript_comes_back_when_a_later_one_is_withdrawn(small, folder):
    before, table = graph(small), "course,number,transcript\nZO300,1,"
    small.import_files(folder({"lessons.csv": table + "a.vtt", "a.vtt": vtt("Whales sing.")}, "b"))
    assert of_course(small, "ZO300", TEXT) == ["Whales sing."]
    small.import_files(folder({"lessons.csv": table}, "b"))
    assert graph(small) == before


def test_an_edit_outranks_every_source_until_one_agrees_with_it(small, edited, give):
    def credits(number):
        report = give("office", "courses", f"code,title,credits\nAL100,Algebra,{number}")
        return of_course(small, "AL100", "rg:credits"), len(report.conflicts)

    correct(small, "AL100", "rg:credits", 8)
    assert [credits(6), credits(7), credits(7)] == [(["8"], 0), (["8"], 1), (["8"], 1)]
    assert small.import_files(edited()).conflicts == []
    assert [credits(8), credits(9)] == [(["8"], 0), (["9"], 0)]


def test_overwrite_removes_an_edit_whose_cell_was_emptied_earlier(small, edited):
    correct(small, "AL100", "rg:credits", 8)
    source = edited(("Algebra,6", "Algebra,"))
    assert len(small.import_files(source).conflicts) == 1
    small.import_files(source, overwrite=True)
    assert of_course(small, "AL100", "rg:credits") == []


def test_dropping_a_graph_costs_no_source_its_claims(small, edited):
    small.update('INSERT DATA { GRAPH <urn:g> { <course/AL100> <urn:room> "4" } }')
    small.update("DROP GRAPH <urn:g>")
    assert small.import_files(edited(("Algebra,6", "Algebra,9"))).conflicts == []


def test_claims_move_with_the_store(small, edited, give):
    give("office", "courses", "code,title,prerequisites\nBO200,Botany,ZO300")
    small.rebase("https://example.edu/")
    give("office", "courses", "code,title,prerequisites\nBO200,Botany,")
    assert of_course(small, "BO200", NEEDS) == ["AL100", "CH100"]
    assert "localhost" not in "".join(map(str, small.snapshot().dataset.store))


def test_a_former_id_is_not_given_to_another_student(small, edited, folder):
    small.update('DELETE { ?s ?p "S1" } INSERT { ?s ?p "S9" } WHERE { ?s ?p "S1" }')
    small.import_files(edited(("S1,", "S9,")))

    (problem,) = refusal(small, folder({"students.csv": "id,name\nS1,Another"}, "law"))

    assert 'the record that is now "S9"' in problem


def test_two_sources_may_each_have_an_extension_file_of_one_name(empty, folder):
    def extend(source, *classes):
        axioms = "".join(f":{name} rdfs:subClassOf rg:Student ." for name in classes)
        empty.import_files(folder({"ontology.ttl": PROLOGUE + axioms}, source))
        return [iri.rpartition("/")[2] for iri in values(empty, "?x rdfs:subClassOf rg:Student")]

    assert extend("arts", "A") == ["A"]
    assert extend("law", "L") == ["A", "L"]
    assert extend("law", "M") == ["A", "M"]
    assert extend("protege", "A", "B") == ["A", "B", "M"]


def test_a_numbered_lesson_does_not_replace_one_that_another_source_lists_by_file(empty, folder):
    empty.import_files(folder({"B1/cells.vtt": vtt("Cells divide.")}, "talks"))
    guests = {
        "lessons.csv": "course,number,transcript\nB1,1,guest.vtt",
        "guest.vtt": vtt("Bees dance."),
    }
    for _ in range(2):
        empty.import_files(folder(guests, "guests"), replace=True)
        assert of_course(empty, "B1", TEXT) == ["Bees dance.", "Cells divide."]


def test_replace_withdraws_the_rdf_file_that_has_left_a_folder(small, edited):
    fix = f"{PROLOGUE} <{small.snapshot().manifest.base_iri}course/AL100> rg:credits 9 ."
    source = edited(**{"fix.ttl": fix})
    small.import_files(source)
    assert of_course(small, "AL100", "rg:credits") == ["9"]
    (source / "fix.ttl").unlink()
    small.import_files(source, replace=True)
    assert of_course(small, "AL100", "rg:credits") == ["6"]
