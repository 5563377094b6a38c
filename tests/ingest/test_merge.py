import io

import pytest

from .helpers import (
    FILES,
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

TEXT = "rg:hasLesson/rg:hasChunk/rg:text"


def test_changed_rows_are_updated_and_only_new_text_is_embedded(small, edited):
    report = small.import_files(
        edited(("Algebra,6", "Algebra,9"), ("of the sea", "that sing"), ("enrolled", "passed"))
    )
    assert report.changes == [
        "update course AL100: credits",
        "update the result of S1 in AL100, 2026: status",
        "update lesson 1 of ZO300: transcript",
    ]
    assert report.embedded == 1
    assert of_course(small, "ZO300", TEXT) == ["Whales are mammals that sing."]


def test_dropped_rows_and_columns_and_an_empty_file_withdraw_nothing(small, edited, folder):
    before = graph(small)
    files = {"courses.csv": "code,title\nAL100,Algebra\n", "plans.csv": "plan,course\nP,BO200\n"}
    report = small.import_files(edited(**files, **{"whales.vtt": ""}))
    assert graph(small) == before
    assert "course AL100, credits: The source no longer gives this" in said(report.notes)


def test_a_stewards_edit_survives_until_both_change_it_and_then_is_reported(small, edited):
    correct(small, "AL100", "rg:credits", 8)
    report = small.import_files(edited(("AL100,Algebra", "AL100,Linear Algebra")))
    assert report.conflicts == []
    assert of_course(small, "AL100", "rg:credits|rdfs:label") == ["8", "Linear Algebra"]

    source = edited(("Algebra,6", "Algebra,9"))
    for _ in range(2):
        (conflict,) = small.import_files(source).conflicts
        assert conflict.where == "courses.csv, row 2, course AL100, credits"
        assert '"8", where the source has "9"' in conflict.message
        assert of_course(small, "AL100", "rg:credits") == ["8"]
    assert small.import_files(source, overwrite=True).conflicts == []
    assert of_course(small, "AL100", "rg:credits") == ["9"]


def test_a_corrected_chunk_survives_even_a_new_transcript(small, edited):
    small.update(
        'DELETE { ?k rg:text ?old } INSERT { ?k rg:text "Corrected." } '
        'WHERE { ?k rg:text ?old FILTER STRSTARTS(?old, "Whales") }'
    )
    assert small.import_files(edited()).conflicts == []
    (conflict,) = small.import_files(edited(("of the sea", "that sing"))).conflicts
    assert conflict.where.endswith("lesson 1 of ZO300, transcript")
    assert of_course(small, "ZO300", TEXT) == ["Corrected."]


def test_what_a_steward_deleted_stays_deleted(small, edited):
    small.update('DELETE WHERE { ?r rg:status "failed" ; ?p ?o . ?s rg:hasResult ?r }')
    assert "A steward deleted the result of S1" in said(small.import_files(edited()).notes)
    assert values(small, "?r rg:status ?x") == ["enrolled", "passed"]
    small.import_files(edited(), overwrite=True)
    assert values(small, "?r rg:status ?x") == ["enrolled", "failed", "passed"]


def test_a_moved_lesson_stays_moved_and_overwrite_moves_it_back(small, edited):
    before = graph(small)
    move_whales(small)
    assert small.import_files(edited()).version is None
    report = small.import_files(edited(), overwrite=True)
    assert report.changes == ["update lesson 1 of ZO300: course"]
    assert graph(small) == before
    answer = small.recommend("whales", method="ragear")
    assert [c.code for c in answer if "Whales" in str(c.evidence)] == ["ZO300"]


def test_overwrite_leaves_a_shared_lesson_in_both_courses(small, edited):
    move_whales(small, share=True)
    small.import_files(edited(), overwrite=True)
    assert whales_courses(small) == ["BO200", "ZO300"]


def test_a_lesson_that_was_moved_before_an_export_is_a_conflict(small, empty, edited, folder):
    move_whales(small)
    small.export(export := io.BytesIO(), students=True)
    empty.import_files(folder({"all.trig": export.getvalue()}, "export"))
    (conflict,) = empty.import_files(edited()).conflicts
    assert conflict.where.endswith("lesson 1 of ZO300, course")
    assert whales_courses(empty) == ["BO200"]


def test_rows_match_nodes_that_have_other_iris(small, folder):
    small.update(
        'INSERT DATA { <urn:c> a rg:Course ; rg:code "X1" ; rdfs:label "X" ; rg:hasLesson <urn:l> .'
        ' <urn:l> a rg:Lesson ; rg:number 1 ; rdfs:label "One" }'
    )
    files = {
        "courses.csv": "code,title,credits,language\nX1,X,5,en\n",
        "lessons.csv": "course,number,transcript\nX1,1,a.vtt\n",
        "a.vtt": FILES["whales.vtt"],
    }
    report = small.import_files(folder(files))
    assert (report.added, report.conflicts) == ({}, [])
    assert values(small, "<urn:c> rg:credits|rg:hasLesson/rdfs:label ?x") == ["5", "One"]
    assert small.query("ASK { <urn:l> rg:hasChunk [] }")


def test_a_code_that_a_steward_changed_is_not_imported_anew(small, edited):
    correct(small, "ZO300", "rg:code", '"ZO301"')
    assert small.import_files(edited()).version is None
    assert small.import_files(edited(("ZO300", "ZO301"))).added == {}
    assert codes(small) == ["AL100", "BO200", "ZO301"]


@pytest.mark.parametrize(
    ("table", "old", "new"),
    [("courses.csv", "ZO300", "ZO301"), ("students.csv", "S1", "S9")],
)
def test_a_key_that_a_steward_changed_is_not_reused_unawares(small, folder, table, old, new):
    small.update(f'DELETE {{ ?s ?p "{old}" }} INSERT {{ ?s ?p "{new}" }} WHERE {{ ?s ?p "{old}" }}')
    header = "code,title" if table == "courses.csv" else "id,name"

    report = small.import_files(folder({table: f"{header}\n{old},Another"}), dry_run=True)
    (problem,) = refusal(small, folder({table: f"{header}\n{new},One\n{old},Another"}))

    assert f"{old}: A steward has made this {new}" in said(report.notes)
    assert f"{new} in {table}, row 2 are one record" in problem


def test_a_moved_lessons_old_and_new_place_are_not_called_duplicates(small, folder):
    move_whales(small)
    small.update(
        'DELETE { ?l rg:number 1 } INSERT { ?l rg:number 2 } WHERE { ?l rdfs:label "Whales" }'
    )
    source = folder({"lessons.csv": "course,number,transcript\nBO200,2,\nZO300,1,"})

    (problem,) = refusal(small, source)

    assert "lesson 1 of ZO300 and lesson 2 of BO200 in lessons.csv, row 2 are one record" in problem


def test_a_dry_run_tells_what_the_import_then_does(small, edited):
    before, source = graph(small), edited(("ZO300", "ZO301"), ("Algebra,6", "Algebra,9"))
    dry = small.import_files(source, replace=True, dry_run=True)
    assert graph(small) == before
    assert {"add course ZO301", "remove course ZO300"} <= set(dry.changes)
    assert small.import_files(source, replace=True).changes == dry.changes
