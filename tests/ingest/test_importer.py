import csv
import io

import pytest

from rageear.encoding import encoder
from rageear.encoding.encoder import Encoder
from rageear.errors import InputError
from rageear.ingest.records import lessons

from .helpers import FILES, codes, graph, of_course, refusal, said, values, workbook

TABLES = {name: text for name, text in FILES.items() if name.endswith(".csv")}
TRANSCRIPTS = {name: text for name, text in FILES.items() if name not in TABLES}


def forbidden(*_):
    raise AssertionError("this must not be needed")


def test_a_workbook_gives_the_graph_of_its_csv_twin(small, empty, folder):
    sheets = {name[:-4].title(): csv.reader(io.StringIO(text)) for name, text in TABLES.items()}
    empty.import_files(folder({"Registry export.xlsx": workbook(sheets), **TRANSCRIPTS}))
    assert graph(empty) == graph(small)


def test_a_messy_folder_gives_the_graph_of_its_clean_twin(small, empty, folder):
    def messy(text):
        head, rows = text.replace(",", " ;").replace("7.5", "7,5").split("\n", 1)
        return f"\ufeffExport of 2026\n\n{head.upper()}\n{rows};;\n".replace("\n", "\r\n")

    files = {name.title(): messy(text) for name, text in TABLES.items()}
    files["Lessons.Csv"] = files["Lessons.Csv"].replace("BO200", "bo 200").replace("whales", "x\\w")
    files["X/W.vtt"] = FILES["whales.vtt"]
    files |= {"courses old.csv": "code,title\nOLD1,Old\n", "student-queries.tsv": "1\thow?\n"}
    report = empty.import_files(folder(files | TRANSCRIPTS))
    assert graph(empty) == graph(small)
    assert "courses old.csv: Left out" in said(report.notes)


def test_every_problem_is_reported_at_once_and_before_the_model_is_fetched(
    empty, edited, monkeypatch
):
    monkeypatch.setattr(encoder, "encoder_for", forbidden)
    source = edited(
        ("Algebra,6", 'Algebra,"1,000"'),
        ("ZO300,Zoology,3,en,,\n", "ZO300,,3,en,,\nZO300,Zoos,3,en,,\n"),
        ("matrices.vtt\n", "gone.vtt\nAL100,2,,teams.docx\nAL100,3,,a.json\nAL100,4,,b.txt\n"),
        ("P,BO200", "P,BO20"),
        ("failed", "lost"),
        **{"a.json": "{}", "b.txt": "café".encode("cp1252")},
    )
    problems = "\n".join(refusal(empty, source, model="intfloat/e5-small-v2"))
    for expected in [
        'courses.csv, row 2, course AL100, credits: the comma in "1,000" could mark',
        "courses.csv, row 5: course ZO300 is also in courses.csv, row 4, with another title.",
        "lessons.csv, row 2, transcript: there is no file",
        "lessons.csv, row 3, transcript: a Word file is not read. In Teams, download",
        "lessons.csv, row 4, transcript: a.json: not a Whisper transcript",
        "lessons.csv, row 5, transcript: b.txt: this is not UTF-8 text",
        'plans.csv, row 3, course: there is no course "BO20". Did you mean "BO200"',
        'results.csv, row 3, status: "lost" is not one of',
    ]:
        assert expected in problems
    assert empty.versions.numbers() == []


def test_an_unreadable_table_is_not_buried_under_its_consequences(empty, edited):
    (problem,) = refusal(empty, edited(("code,title", "kode,title")))
    assert problem.startswith("courses.csv: none of its first 30 rows is a header")


def test_a_shapes_refusal_names_the_row_and_comes_before_any_embedding(empty, edited, monkeypatch):
    monkeypatch.setattr(Encoder, "passages", forbidden)
    (problem,) = refusal(empty, edited(("Algebra,6", "Algebra,6000")))
    assert problem.startswith("courses.csv, row 2, course AL100, credits: Credits are one number")


def test_an_interrupted_import_loses_no_finished_embedding(empty, edited, monkeypatch):
    passages, asked = Encoder.passages, []

    def interrupted(self, texts):
        for vector in passages(self, texts):
            if len(asked) == 2:
                raise KeyboardInterrupt
            asked.append(vector)
            yield vector

    with monkeypatch.context() as patch:
        patch.setattr(Encoder, "passages", interrupted)
        with pytest.raises(KeyboardInterrupt):
            empty.import_files(edited())
    assert empty.versions.numbers() == []
    courses_and_chunks = 6
    assert empty.import_files(edited()).embedded == courses_and_chunks - 2


def test_an_unchanged_import_parses_no_transcript_and_loads_no_model(small, edited, monkeypatch):
    monkeypatch.setattr(encoder, "encoder_for", forbidden)
    monkeypatch.setattr(lessons.TranscriptFile, "read", forbidden)
    report = small.import_files(edited())
    assert (report.version, report.changes, report.notes) == (None, [], [])
    assert report.unchanged["lesson"] == 3


def test_a_lesson_without_speech_is_kept_and_reported(small, edited):
    source = edited(
        ("whales.vtt\n", "whales.vtt\nZO300,2,Fish,\nZO300,3,Birds,0.srt\n"), **{"0.srt": ""}
    )
    notes = said(small.import_files(source).notes)
    assert of_course(small, "ZO300", "rg:hasLesson/rdfs:label") == ["Birds", "Fish", "Whales"]
    assert "No transcript is given for lesson 2 of ZO300" in notes
    assert "0.srt: The transcript is empty; lesson 3 of ZO300 is kept" in notes


def test_an_unreadable_block_is_reported_with_its_file_and_line(small, edited):
    report = small.import_files(edited(("04.000\nWhales", "xx\nWhales")))
    assert 'whales.vtt: line 3: "00:00:01.000 --> 00:00:xx" is not a timing' in said(report.notes)


def test_codes_in_any_script_stay_text_and_distinct(small, folder):
    new = ["6.0", "6.00", "007", "7", "A/B", "A%2FB", "..", "物理1", "Физика 1", "<x>"]
    rows = "".join(f"{code},Course,en\n" for code in new)
    small.import_files(folder({"courses.csv": "code,title,language\n" + rows}))
    assert codes(small) == sorted([*new, "AL100", "BO200", "ZO300"])


def test_ids_that_differ_in_case_are_two_people(small, folder):
    report = small.import_files(folder({"students.csv": "id,name\ns1,Another\n"}))
    assert values(small, "?s a rg:Student ; rdfs:label ?x") == ["Another", "Student One"]
    assert "s1 is taken to be another person than S1" in said(report.notes)


def test_a_table_alone_finds_the_stores_codes_however_they_are_typed(small, folder):
    def results(*rows):
        return folder({"results.csv": "\n".join(["student,course,status", *rows])})

    report = small.import_files(results("S1,BO200,passed", "S1,ZO30,passed"), dry_run=True)
    assert 'no "ZO30", so it is kept as an external course. Did you mean "ZO300"' in said(
        report.notes
    )
    small.import_files(results("S1,BO200,passed", "S1,zo 300,passed"))
    passed = values(small, '?r rg:status "passed" ; rg:resultCourse/rg:code ?x')
    assert passed == ["BO200", "CH100", "ZO300"]


def test_an_external_course_that_gets_a_row_keeps_its_passes(small, folder):
    assert values(small, "?c a rg:ExternalCourse ; rg:code ?x") == ["CH100"]
    report = small.import_files(folder({"courses.csv": "code,title,language\nCH 100,Chemistry,en"}))
    assert report.conflicts == []
    assert values(small, "?x a rg:ExternalCourse") == []
    assert values(small, '?r rg:status "passed" ; rg:resultCourse/rg:code ?x') == ["CH 100"]
    assert "Chemistry" in of_course(
        small, "BO200", "rg:requires/rg:option/rg:optionCourse/rdfs:label"
    )


def test_rules_reach_the_graph_with_their_wording(small, folder):
    table = (
        "code,title,language,prerequisites,corequisites,excludes,min_credits,grade_scale\n"
        "X10,X,en,AL100 (grade B) and consent,ZO300,BO200 and Y20,30,C < B < A\n"
    )
    report = small.import_files(folder({"courses.csv": table}))
    assert "they are external courses: Y20" in said(report.notes)
    for path, expected in {
        "rg:prerequisiteText": ["AL100 (grade B) and consent"],
        "rg:requires/rg:option/rg:minGrade": ["B"],
        "rg:toCheck": ["consent"],
        "rg:corequisite/rg:code": ["ZO300"],
        "rg:excludes/rg:code": ["BO200", "Y20"],
        "rg:requiresCredits": ["30"],
    }.items():
        assert of_course(small, "X10", path) == expected


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"courses.csv": "code,title,equivalent\nX,X,see the handbook"}, "is not a code"),
        ({"courses.csv": "code,title\n"}, "there is nothing to import"),
        ({"empty.ttl": "# Nothing yet."}, "there is nothing to import"),
        ({"results.csv": "student,course,grade\nS1,BO200,17"}, 'nothing tells whether "17" is a'),
        ({"results.csv": "student,course,status\nS1,BO200,"}, "must not be empty"),
        ({"results.csv": "student,course,status,credits\nS1,BO200,pass,1-4"}, "one number"),
        ({"courses.csv": "code,title,grade_scale\nX,X,A-F"}, "is not a scale"),
        (
            {"plans.csv": "plan,course,title\nQ,AL100,One\nQ,BO200,Two"},
            'row 2 has "One" for plan Q',
        ),
        ({"lessons.csv": "course,transcript\nAL100,https://a.example/1.vtt"}, "nothing is downl"),
        ({"notes.pdf": ""}, "it holds no courses.csv"),
    ],
)
def test_bad_input_is_refused_with_its_cause(small, folder, files, cause):
    assert cause in "".join(refusal(small, folder(files)))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"model": "some/other"}, "rageear reindex --model"),
        ({"base_iri": "https://a.example/"}, "rageear rebase"),
        ({"columns": {"titel": "Name"}}, 'Did you mean "title"'),
    ],
)
def test_an_option_that_cannot_apply_is_refused(small, edited, options, cause):
    with pytest.raises(InputError, match=cause):
        small.import_files(edited(), **options)


def test_a_lesson_row_with_nothing_but_its_course_is_kept(empty, folder):
    tables = {"courses.csv": "code,title\nA1,Algebra", "lessons.csv": "course,transcript\nA1,\nA1,"}

    report = empty.import_files(folder(tables))

    assert report.added["lesson"] == 2
    assert "No transcript is given" in str(report.notes[0])
