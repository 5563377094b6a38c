import datetime
import io
import zipfile

import pytest

from rageear.errors import InputError
from rageear.ingest.readers.kinds import COURSES, KINDS
from rageear.ingest.readers.tables import read_tables
from rageear.ingest.records import cells
from rageear.ingest.report import ImportOptions, ImportReport
from rageear.schema import Schema

from .helpers import said, workbook

WITH_FIELDS = COURSES.with_columns(dict.fromkeys(Schema.load(None).fields, ()))
CSV = 'code,title,credits\n6.00,"Café, or tea",7.5\n007,"A 5"" disk",6\n'
ROWS = [["code", "title", "credits"], ["6.00", "Café, or tea", 7.5], ["007", 'A 5" disk', 6]]
CLEAN = [("6.00", "Café, or tea", "7.5"), ("007", 'A 5" disk', "6")]
TWINS = {
    "clean.csv": CSV,
    "semicolons.csv": 'code;title;credits\n6.00;Café, or tea;7,5\n007;A 5" disk;6,0\n',
    "tabs.tsv": 'code\ttitle\tcredits\n6.00\tCafé, or tea\t7.5\n007\tA 5" disk\t6\n',
    "windows.csv": "\ufeff" + CSV.replace("\n", "\r\n"),
    "old-mac.csv": CSV.replace("\n", "\r"),
    "headers.csv": CSV.replace("code,title,credits", " Course_Code ,TITLE,Credits (ECTS)"),
    "title.csv": "sep=,\nCatalogue of 2026,,\n\n" + CSV,
    "empty-rows.csv": CSV.replace("7.5\n", "7.5\n,,\n\n \n") + ",,\n",
    "header-again.csv": CSV.replace("7.5\n", "7.5\ncode,title,credits\n"),
    "spaces.csv": 'code, title, credits\n 6.00 , "Café,\xa0 or tea" , 7.5\n007,A 5" disk ,6',
    "extra.csv": 'room,code,title,credits\n1,6.00,"Café, or tea",7.5\n2,007,A 5" disk,6\n',
    "trailing.csv": CSV.replace("7.5", "7.5,").replace(",6\n", ",6,\n"),
    "line-break.csv": CSV.replace(", or", ",\r\nor"),
    "decomposed.csv": CSV.replace("é", "e\u0301"),
    "formula.csv": CSV.replace("007", '="007"'),
    "book.xlsx": workbook({"Sheet1": [["Catalogue"], [], *ROWS]}),
}


@pytest.fixture
def read(folder):
    def read(content, name="courses.csv", **options):
        path, report = folder({name: content}) / name, ImportReport()
        tables = read_tables(path, ImportOptions(**options), report)
        tables = [
            table.unread.read(WITH_FIELDS, report) if table.unread else table for table in tables
        ]
        return [row for table in tables for row in table.rows], report

    return read


@pytest.mark.parametrize("name", TWINS)
def test_each_form_reads_as_its_clean_twin(read, name):
    rows, report = read(TWINS[name], name)
    assert [(r["code"], r["title"], cells.number(r["credits"]).value) for r in rows] == CLEAN
    assert report.problems == []


def test_the_manual_has_every_column(pytestconfig):
    manual = (pytestconfig.rootpath / "docs" / "tables.md").read_text(encoding="utf-8")
    for kind in (*KINDS, WITH_FIELDS):
        section = manual.partition(f"## {kind.name}\n")[2].partition("\n#")[0]
        assert [column for column in kind.columns if f"`{column}`" not in section] == []


def test_text_is_utf_8_unless_told_otherwise(read):
    for encoding in ("cp1252", "utf-16", "utf-16-le"):
        with pytest.raises(InputError, match="UTF-8 unless --encoding says otherwise"):
            read(CSV.encode(encoding))
        assert read(CSV.encode(encoding), encoding=encoding)[0][0]["title"] == "Café, or tea"


def test_other_headers_can_be_mapped_and_unused_ones_are_named(read):
    text = "Codice,Nome,Aula\nA1,Analisi,3\n"
    with pytest.raises(InputError, match=r"courses needs code, title.*--column"):
        read(text)
    rows, report = read(text, columns={"code": "codice", "courses.title": "Nome"})
    assert rows[0].cells == {"code": "A1", "title": "Analisi"}
    assert "Columns left out: Aula" in said(report.notes)


def test_a_courses_title_is_not_taken_for_a_lessons(read):
    rows, _ = read("course,course title,transcript\nA,Algebra,1.vtt\n", "lessons.csv")
    assert rows[0]["title"] == ""


def test_an_id_alone_does_not_make_a_table_of_students(read):
    with pytest.raises(InputError, match="student id"):
        read("id,name\n1,Main hall\n", "rooms.csv")
    assert read("Student ID,name\nS1,Ada\n", "intake.csv")[0][0].table.kind.name == "students"


@pytest.mark.parametrize(
    "rows",
    [
        'A,"Never closed,6\nB,Next,6\n',
        'A,"Never closed,6\nB,Next,6',
        'A,"Closed too late,6\nB,"Next",6\n',
        'A,"In one line,"6"\n',
        'A,Last cell,"6',
    ],
)
def test_a_stray_quote_never_swallows_cells(read, rows):
    with pytest.raises(InputError, match="row 2 has a quotation mark that is not closed"):
        read("code,title,credits\n" + rows)


def test_two_stray_quotes_that_pair_up_are_noted(read):
    _, report = read('code,title,level\nA,One,"\nB,Two,"\n')
    assert "row 2: A cell seems to hold further rows" in said(report.notes)


@pytest.mark.parametrize("last", ["Master", ""])
def test_an_unquoted_decimal_comma_is_refused_since_it_shifts_cells(read, last):
    _, report = read(f"code,title,credits,level\nA,One,6,\nB,Two,7,5,{last}\n")
    assert "courses.csv, row 3: it has more cells than the header" in said(report.problems)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("code,title,Title\nA,b,c\n", 'more than one "title" column'),
        ("code,title\n,A\n", "row 2, code: this cell must not be empty"),
        ("code,title\n1.23457E+11,A\n", "rounded this to 1.23457E+11"),
        ("code,title\nA,#REF!\n", "formula failed"),
    ],
)
def test_faults_are_named(read, text, cause):
    assert cause in said(read(text)[1].problems)


def test_a_code_that_a_workbook_holds_as_a_number_is_noted_once(read):
    rows, report = read(workbook({"a": [ROWS[0], [18.02, "A"], [6.0, "B"]]}), "courses.xlsx")
    assert [row["code"] for row in rows] == ["18.02", "6"]
    assert len(report.notes) == 1
    assert "row 2, code: The spreadsheet holds 18.02 as a number" in said(report.notes)


def test_a_code_that_a_workbook_made_a_date_is_refused(read):
    _, report = read(workbook({"a": [ROWS[0], [datetime.date(2026, 2, 18), "A"]]}), "c.xlsx")
    assert "row 2, code: the spreadsheet made this a date" in said(report.problems)


def test_an_opendocument_workbook_is_read(read):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    row = f"<table:table-row>{cell}{cell}</table:table-row>"
    rows = row.format("code", "title") + row.format("007", "Spies")
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="a">{rows}</table:table>')
    assert read(data.getvalue(), "c.ods")[0][0].cells == {"code": "007", "title": "Spies"}


def test_a_failed_formula_in_a_workbook_is_noted(read):
    _, report = read(workbook({"a": [ROWS[0], ["A1", "A", "#N/A"]]}), "c.xlsx")
    assert "row 2, course A1, credits: A formula has failed" in said(report.notes)


def test_a_workbook_holds_several_tables_and_merged_cells_count_in_each_row(read):
    plan = [["plan", "course", "group"], ["P", "6.00", "Options"], ["P", "007"]]
    sheets = {"Courses": ROWS, "Notes": [["Ask Ada"]], "Blatt3": plan}
    rows, report = read(workbook(sheets, lambda b: b["Blatt3"].merge_cells("C2:C3")), "all.xlsx")
    assert [row.table.kind.name for row in rows] == ["courses"] * 2 + ["plans"] * 2
    assert rows[-1]["group"] == "Options"
    assert 'sheet "Notes": Left out' in said(report.notes)


def test_a_cell_in_the_far_corner_is_refused_before_it_exhausts_memory(read):
    with pytest.raises(InputError, match="column XFD and row 1,048,576, past the limit"):
        read(workbook({"a": ROWS}, lambda book: book["a"].cell(1048576, 16384, "x")), "c.xlsx")


def test_mere_formatting_in_the_far_corner_is_harmless(read):
    def format_corner(book):
        book["a"].cell(1048576, 16384).number_format = "0.00"

    assert len(read(workbook({"a": ROWS}, format_corner), "c.xlsx")[0]) == 2


@pytest.mark.parametrize("data", [b"", CSV.encode(), TWINS["book.xlsx"][:900]], ids=len)
def test_a_damaged_workbook_is_refused(read, data):
    with pytest.raises(InputError, match="this workbook cannot be read" if data else "it is empty"):
        read(data, "courses.xlsx")


def test_files_past_the_size_limit_are_refused(read, monkeypatch, tmp_path):
    monkeypatch.setenv("RAGEEAR_MAX_FILE_MEGABYTES", "1")
    with zipfile.ZipFile(tmp_path / "bomb", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(20 << 20))
    for name, data in {
        "a.csv": b"x" * (2 << 20),
        "a.xlsx": (tmp_path / "bomb").read_bytes(),
    }.items():
        with pytest.raises(InputError, match="RAGEEAR_MAX_FILE_MEGABYTES"):
            read(data, name)


@pytest.mark.parametrize(
    ("parse", "text", "value"),
    [
        (cells.number, "7,50 ECTS", "7.5"),
        (cells.number, "6.0", "6"),
        (cells.number, "2.0100000000000002", "2.01"),
        (cells.grade, "2.75E+01", "27.5"),
        (cells.grade, "２７．５", "27.5"),
        (cells.grade, "b+", "B+"),
        (cells.boolean, "TRUE", "true"),
        (cells.language, "PT_br", "pt-BR"),
        (cells.language, "italian", "it"),
    ],
)
def test_cells_are_read_as_people_type_them(parse, text, value):
    assert parse(text).value == value


@pytest.mark.parametrize(
    ("parse", "text", "cause"),
    [
        (cells.number, "six", "is not a number"),
        (cells.number, "-1", "0 or more"),
        (cells.number, "1,000", "thousands or decimals"),
        (cells.year, "1.5", "not a whole number"),
        (cells.boolean, "maybe", "neither yes nor no"),
        (cells.language, "Elvish", "not a language"),
    ],
)
def test_a_bad_cell_says_why(parse, text, cause):
    with pytest.raises(InputError, match=cause):
        parse(text)


@pytest.mark.parametrize(
    ("text", "ends"),
    [
        *[
            (text, "3")
            for text in ("3 hours.", "3 cr.", "(3)", "3 semester hours", "3-3-3", "3 (2+1)")
        ],
        *[
            (text, "1 4")
            for text in ("1 TO 4 hours", "1-4", "1 – 4 credits", "1, 2, or 4", "(1-4, max. 8)")
        ],
        ("3 or 4", "3 4"),
        ("0.5 TO 1,5", "0.5 1.5"),
        ("7,5 CFU", "7.5"),
        *[(text, "") for text in ("n/a", "-", "Variable", "TBA")],
    ],
)
def test_credits_are_read_as_catalogues_give_them(text, ends):
    assert [end.value for end in cells.span(text)] == ends.split()


@pytest.mark.parametrize("text", ["3-0-9", "3 lectures", "-10", "AP"])
def test_other_numbers_are_left_out_with_a_note(empty, folder, text):
    source = folder({"courses.csv": f"code,title,credits\nA1,Art,{text}"})
    assert f'"{text}" is neither a number nor a range' in said(empty.import_files(source).notes)
    assert empty.catalogue().course("A1").credits is None
