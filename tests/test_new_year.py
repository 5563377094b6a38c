"""The demo university rolls into a new academic year, as docs/sources.md describes it."""

import csv
import shutil
from importlib.resources import files

from .ingest.helpers import correct, graph, of_course, values

RESULTS = """student,course,status,grade,term
S2,CS201,passed,27,2026 Spring
S2,CS220,passed,21,2026 Spring
S3,CS221,enrolled,,2026 Autumn
"""


def rewrite(path, change):
    with path.open(encoding="utf-8", newline="") as file:
        rows = [new for row in csv.DictReader(file) for new in change(row)]
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def new_courses(row):
    if row["code"] == "CS220":
        yield row | {"code": "CS221", "equivalent": "CS220"}
    if row["code"] == "CS320":
        row["prerequisites"] = "CS221"
    yield row | {"retired": "yes"} if row["code"] in {"CS220", "HI150"} else row


def also_under_the_new_code(row):
    return [row, row | {"course": "CS221"}] if row["course"] == "CS220" else [row]


def recommended(university, question, **options):
    return [course.code for course in university.recommend(question, top=20, **options)]


def test_a_new_academic_year_loses_nothing(university, tmp_path):
    correct(university, "EC101", "rg:credits", 9)
    before = graph(university)
    source = shutil.copytree(files("rageear.demo") / "catalogue", tmp_path / "2026")
    rewrite(source / "courses.csv", new_courses)
    rewrite(source / "lessons.csv", also_under_the_new_code)
    rewrite(source / "plans.csv", lambda row: also_under_the_new_code(row)[-1:])
    (source / "results.csv").unlink()
    (exams := tmp_path / "results.csv").write_text(RESULTS)

    (last_year,) = university.sources()
    report = university.import_files(source, source=last_year.name, replace=True)
    university.import_files(exams)

    assert (report.conflicts, report.removed) == ([], {"plan entry": 1})
    assert report.embedded == 0  # the renumbered course says what the old one said
    changed = {quad.subject.value.split("/", 3)[3] for quad in before - graph(university)}
    assert {path for path in changed if not path.startswith("requirement/CS320/")} == {
        "course/CS320",  # its new prerequisite
        "entry/DS/CS220",  # the plan lists the new code
        "plan/DS",
        "result/S2/CS201/2026%20spring",  # from enrolled to passed
    }
    assert of_course(university, "EC101", "rg:credits") == ["9"]

    assert "HI150" not in recommended(university, "the Roman empire")
    passes = 'rg:hasResult [ rg:status "passed" ; rg:resultCourse/rg:code ?x ]'
    assert "HI150" in values(university, f'?s rg:studentId "S4" ; {passes}')

    databases = recommended(university, "SQL and relational databases")
    assert databases[0] == "CS221"
    assert "CS220" not in databases
    # S2 passed under the old code, which meets the rule that names the new one.
    for_student = recommended(university, "databases and knowledge graphs", student="S2")
    assert "CS320" in for_student
    assert "CS221" not in for_student
