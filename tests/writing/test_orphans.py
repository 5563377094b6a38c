"""Deleting a whole never deletes its parts, and never leaves them behind without a word."""

from collections import Counter

import pytest

COURSE = """INSERT DATA {
    <urn:c> a rg:Course ; rg:code "C" ; rdfs:label "C" ; rg:language "en" ; rg:requires <urn:r> ;
        rg:hasLesson <urn:own>, <lesson/CS101/1> .
    <urn:own> a rg:Lesson ; rdfs:label "Own" ; rg:number 7 ; rg:hasChunk <urn:k> .
    <urn:k> a rg:Chunk ; rg:text "Volcanoes." .
    <urn:r> a rg:Requirement ; rg:atLeast 1 ;
        rg:option [ a rg:Option ; rg:optionCourse <course/CS101> ] }"""
DELETION = "DELETE WHERE { <urn:c> ?p ?o }"


def orphans(university):
    return Counter(row["kind"].value.partition("#")[2] for row in university.query("orphans"))


def everything(university):
    return set(university.snapshot().dataset.asserted())


def test_a_deleted_courses_parts_are_named_found_and_removed_on_request(university, command):
    before = everything(university)
    assert not university.update(COURSE).notes
    assert not orphans(university)

    result = command(university, "update", DELETION)

    assert "course C, lesson 7; course C, requirement <urn:r>. " in result.stderr
    assert orphans(university) == {"Lesson": 1, "Chunk": 1, "Requirement": 1, "Option": 1}
    assert not university.update(result.stderr.partition("deletes them: ")[2]).notes
    assert everything(university) == before  # with the lesson that CS101 shared


def test_a_dry_run_tells_of_a_plans_entries(university):
    deletion = "DELETE WHERE { ?plan rg:hasEntry ?entry }"
    entries = len(list(university.query("SELECT * { ?plan rg:hasEntry ?entry }")))

    (note,) = university.update(deletion, dry_run=True).notes

    assert f"and {entries - 3} more" in note


@pytest.mark.parametrize(
    "update",
    [
        "DELETE DATA { <course/CS101> rg:hasLesson <lesson/CS101/1> } ; "
        "INSERT DATA { <course/CS220> rg:hasLesson <lesson/CS101/1> }",
        "CLEAR ALL",
    ],
    ids=["moved", "deleted too"],
)
def test_a_part_that_is_not_left_behind_needs_no_note(university, update):
    outcome = university.update(update, dry_run=True)

    assert outcome.removed
    assert not outcome.notes
