import json

import pytest

from rageear.errors import InvalidData

from .helpers import codes, of_course, refusal

INTRO = {
    "code": "CS101",
    "title": "Intro",
    "credits": 7.5,
    "term": ["Autumn", "Spring"],
    "x": {"a": 1},
}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("c.json", json.dumps({"version": 2, "courses": [INTRO]})),
        ("c.json", json.dumps([INTRO])),
        ("c.json", json.dumps({"CS101": INTRO})),
        ("c.json", json.dumps({"about": {"year": "2026"}, "courses": {"CS": [INTRO]}})),
        ("c.jsonl", json.dumps(INTRO) + "\n\n"),
    ],
)
def test_a_list_of_records_is_a_table(empty, folder, name, text):
    empty.import_files(folder({name: text}) / name)
    assert of_course(empty, "CS101", "rg:credits|rg:offeredIn") == ["7.5", "Autumn", "Spring"]


def test_one_file_may_hold_several_tables_and_a_number_stays_as_written(empty, folder):
    text = '{"courses": [{"code": 6.00, "title": "Intro"}], "students": [{"id": "S1"}]}'
    report = empty.import_files(folder({"courses.json": text}))
    assert (codes(empty), report.added) == (["6.00"], {"course": 1, "student": 1})


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("c.json", '{"courses": []}', "there is nothing to import"),
        ("c.json", '{"courses": [', "not valid JSON"),
        ("c.json", '[{"id": "A", "name": "B"}]', "courses needs code, title"),
        (
            "c.json",
            '[{"code": "A", "title": {"en": "B"}}]',
            "record 1, course A, title: this must be",
        ),
        ("c.json", '{"@context": {}}', "there is nothing to import"),
        ("c.pdf", "%PDF-1.7", "this kind of file is unknown"),
        ("c.xml", '<?xml version="1.0"?><courses/>', "this kind of file is unknown"),
        ("c.html", "<html><a href='x'>A</a>", "this kind of file is unknown"),
    ],
)
def test_a_file_that_gives_nothing_says_why(empty, folder, name, text, cause):
    assert cause in refusal(empty, folder({name: text}) / name)[0]
    assert empty.versions.numbers() == []


def test_a_refusal_counts_all_problems_by_kind(empty, folder):
    rows = [f"A{n},T,{'many' if n < 70 else 6},{'en' if n < 70 else 'Elvish'}" for n in range(73)]
    with pytest.raises(InvalidData) as refused:
        empty.import_files(
            folder({"courses.csv": "\n".join(["code,title,min_credits,language", *rows])})
        )
    *_, credits, language, _ = str(refused.value).splitlines()
    assert credits.strip().startswith("70 like courses.csv, row 2, course A0, min_credits")
    assert language.strip().startswith("3 like courses.csv, row 72, course A70, language")
