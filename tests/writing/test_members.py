"""The words and videos of lessons for members, through every kind of write."""

import io
import random
from contextlib import suppress

import pytest

from rageear.errors import InvalidData
from rageear.recommending.recommend import recommend
from rageear.recommending.request import Request

KEEP = 'INSERT DATA { <course/HI150> rg:access "members" }'


def seen(university, pattern, *, member=False):
    snapshot = university.snapshot()
    view = snapshot if member else snapshot.for_visitors()
    return {
        tuple(row)
        for row in view.select(f"BASE <{snapshot.manifest.base_iri}> SELECT * {{ {pattern} }}")
    }


def setting(node, access):
    has = f"<{node}> rg:access"
    return f'DELETE WHERE {{ {has} ?old }}; INSERT DATA {{ {has} "{access}" }}'


def is_public(university):
    return bool(seen(university, "<chunk/HI150/1/1> rg:text ?text"))


def exported(university, **options):
    university.export(output := io.BytesIO(), format="nquads", **options)
    return output.getvalue().decode()


def test_access_hides_words_and_videos_and_opening_restores_them(university):
    before = seen(university, "?s ?p ?o")
    assert university.update(KEEP).embedded == 0
    assert not is_public(university)
    assert not seen(university, "<lesson/HI150/1> rg:video ?video")
    assert seen(university, "<chunk/HI150/1/1> rg:start ?start")
    assert len(seen(university, "?s ?p ?o", member=True) - before) == 1
    (note,) = university.update(setting("course/HI150", "public")).notes
    assert "become public: course HI150, lesson 1;" in note
    university.update("DELETE WHERE { ?s rg:access ?o }")
    assert seen(university, "?s ?p ?o") == before


COURSE = {
    "courses.csv": "code,title,access\nA1,Tides,members",
    "lessons.csv": "course,transcript,video\nA1,a.txt,https://video.example/tides",
    "a.txt": "The moon pulls the sea.",
}


@pytest.mark.parametrize(
    "change",
    [
        {"courses.csv": "code,title,access\nA1,Tides,"},
        {"courses.csv": "code,title,access\nA1,Tides,", "a.txt": "Other words."},
        {"courses.csv": "code,title,visibility\nA1,Tides,members"},
        {
            "courses.csv": "code,title,access,retired\nA1,Tides,members,yes\nA2,Tides,,",
            "lessons.csv": "course,transcript\nA2,a.txt",
        },
    ],
)
def test_no_import_opens_a_lecture_without_saying_public(empty, folder, change):
    empty.import_files(folder(COURSE))
    with pytest.raises(InvalidData, match=r"would become public: course A\d, lesson 1"):
        empty.import_files(folder(COURSE | change), replace=True, dry_run=True)


def test_a_transcript_or_video_that_a_public_course_also_lists_is_for_members(empty, folder):
    more = {
        "courses.csv": COURSE["courses.csv"] + "\nB1,Seas,public",
        "lessons.csv": COURSE["lessons.csv"] + "\nB1,a.txt,\nB1,b.txt,https://video.example/tides",
        "b.txt": "The sea is salty.",
    }
    empty.import_files(folder(COURSE | more))
    assert [row[1].value for row in seen(empty, "?c rg:text ?t")] == ["The sea is salty."]
    assert not seen(empty, "?l rg:video ?v")
    answer = str(recommend(empty.snapshot().for_visitors(), Request("the sea")).to_json())
    assert [word in answer for word in ("salty", "moon", "video.example")] == [True, False, False]
    empty.update(setting("course/A1", "public"))
    assert len(seen(empty, "?c rg:text ?t")) == 3


def test_a_lesson_cannot_open_itself_within_a_members_course(university):
    university.update(f'{KEEP}; INSERT DATA {{ <lesson/HI150/1> rg:access "public" }}')
    assert not is_public(university)


@pytest.mark.parametrize(
    "deletion",
    [
        "DELETE WHERE { <course/HI150> rg:hasLesson ?o }",
        "DELETE WHERE { <lesson/HI150/1> rg:hasChunk ?o }",
    ],
)
def test_what_loses_its_course_stays_for_members_also_through_an_export(
    university, empty, tmp_path, deletion
):
    university.update(KEEP)
    university.update(deletion)
    assert not is_public(university)
    (tmp_path / "all.nq").write_text(exported(university, members=True))
    empty.import_files(tmp_path / "all.nq")
    assert seen(empty, "<chunk/HI150/1/1> rg:text ?text", member=True)
    assert not is_public(empty)


def test_an_export_leaves_members_lectures_out_and_can_be_imported(
    university, empty, tmp_path, command
):
    university.update(KEEP)
    result = command(university, "export", tmp_path / "public.ttl")
    assert "--members includes them" in result.output
    assert "Augustus" in exported(university, members=True)
    assert "chunk/HI150" not in exported(university, students=True)
    empty.import_files(tmp_path / "public.ttl")
    assert empty.status().counts["lessons"] == university.status().counts["lessons"]
    assert not seen(empty, "<lesson/HI150/1> rg:video ?video", member=True)


def test_a_table_sets_access_in_any_spelling_and_a_changed_transcript_stays_hidden(empty, folder):
    files = {
        "courses.csv": "code,title,Access\nA1,Tides,MEMBERS\nA2,Winds,",
        "lessons.csv": "course,transcript,access\nA1,a.txt,\nA2,b.txt,member\nA2,c.txt,Public",
        **{f"{name}.txt": f"The sea and {name}." for name in "abc"},
    }
    empty.import_files(folder(files))
    assert empty.import_files(folder(files | {"a.txt": "The moon pulls."})).conflicts == []
    assert [row[1].value for row in seen(empty, "?c rg:text ?t")] == ["The sea and c."]
    assert len(seen(empty, "?c rg:text ?t", member=True)) == 3
    with pytest.raises(InvalidData, match=r"row 2.*either public or members"):
        empty.import_files(folder({"courses.csv": "code,title,access\nA1,Tides,staff"}))


def test_maintenance_keeps_a_named_graphs_text_hidden_and_in_its_graph(university):
    university.update(
        """INSERT DATA { GRAPH <graph/own> {
            <course/HI150> rg:hasLesson <lesson/own> . <chunk/own> a rg:Chunk ; rg:text "Nero." .
            <lesson/own> a rg:Lesson ; rdfs:label "Own" ; rg:hasChunk <chunk/own> } };"""
        + KEEP
    )
    university.rebase("https://example.edu/")
    university.forget("S1")
    university.reindex()
    assert not university.check().problems
    assert not seen(university, '?s rg:text "Nero."')
    assert '"Nero." <https://example.edu/graph/own>' in exported(university, members=True)
    university.update("DROP GRAPH <graph/own>")
    assert "Nero." not in exported(university, members=True)


def test_after_random_edits_a_visitor_sees_exactly_the_words_of_open_lessons(
    university, tmp_path, folder
):
    extension = """@prefix rg: <https://w3id.org/rageear/ontology#> .
        <urn:says> <http://www.w3.org/2002/07/owl#propertyChainAxiom> ( rg:hasChunk rg:text ) ."""
    university.import_files(folder({"says.ttl": extension}))
    chance, courses = random.Random(1), ["course/HI150", "course/EC101", "course/BI110"]
    lessons = [f"lesson/{code}/{n}" for code in ("HI150", "EC101") for n in (1, 2)]
    for _ in range(25):
        access = setting(chance.choice(courses + lessons), chance.choice(["members", "public"]))
        link = f"DATA {{ <{courses[2]}> rg:hasLesson <{chance.choice(lessons)}> }}"
        with suppress(InvalidData):  # it would open a lesson unasked
            university.update(chance.choice([access, access, f"INSERT {link}", f"DELETE {link}"]))
        open_ = """?l rg:hasChunk/rg:text ?t
            MINUS { ?l ^rg:hasLesson? ?whole . ?whole rg:access "members" }"""
        expected = seen(university, open_, member=True)
        assert seen(university, "?l rg:hasChunk/rg:text ?t") == expected
        assert seen(university, "?l <urn:says> ?t") == expected
        assert seen(university, "?l <urn:says> ?t", member=True) == seen(
            university, "?l rg:hasChunk/rg:text ?t", member=True
        )
