"""A field that an extension declares works everywhere. The files are the manual's own."""

import json
import re
import shutil
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

import rageear
from rageear.errors import InputError, InvalidData

from .endpoint.servers import running
from .graphs import PROLOGUE

PAGE = (Path(__file__).parents[1] / "docs" / "fields.md").read_text(encoding="utf-8")
EXTENSION, TABLE = re.findall(r"^```(?:turtle|csv)\n(.*?)^```", PAGE, re.M | re.S)
OURS = "PREFIX : <https://example.edu/ontology#>\n"
QUESTION = "learning from data and from the past"
FILTERS = [
    ("campus", "north", {"CS220", "AI301"}),
    ("campus", "Harbour", {"CS220", "HI150"}),
    ("lab_hours", "12", {"CS220"}),
    ("min_lab_hours", "12", {"CS220", "AI301"}),
    ("max_lab_hours", "11.5", {"HI150"}),
    ("online", "yes", {"AI301", "HI150"}),
    ("online", "no", {"CS220"}),
    ("department", "Science", {"CS220", "AI301"}),
    ("department", "history", {"HI150"}),
]


def codes(university, **options):
    return {course.code for course in university.recommend(QUESTION, top=20, **options)}


@pytest.fixture(scope="module")
def extended(demo, tmp_path_factory):
    root = tmp_path_factory.mktemp("fields")
    (root / "extension.ttl").write_text(EXTENSION)
    (root / "courses.csv").write_text(TABLE)
    university = rageear.open(shutil.copytree(demo.versions.root, root / "store"))
    university.import_files([root / "courses.csv", root / "extension.ttl"])
    return university


@pytest.fixture(scope="module")
def site(extended):
    with running(extended.versions.root, workers=1) as server:
        yield server


def page(site, address, **parameters):
    response = site.get(address, {"Accept": "text/html"}, **parameters)
    assert response.ok, response.text
    return BeautifulSoup(response.text, "html.parser")


@pytest.mark.parametrize(("name", "value", "expected"), FILTERS)
def test_a_filter_works_through_every_interface(extended, site, command, name, value, expected):
    def listed(answer):
        return {course["code"] for course in answer["recommendations"]}

    assert codes(extended, filters={name: value}) == codes(extended, **{name: value}) == expected
    for option in (["--filter", f"{name}={value}"], [f"--{name.replace('_', '-')}", value]):
        output = command(extended, "recommend", QUESTION, *option, "--format=json").stdout
        assert listed(json.loads(output)) == expected
    assert listed(site.get("/recommend", q=QUESTION, **{name: value}).json()) == expected
    shown = str(page(site, "/", q=QUESTION, **{name: value}).main)
    assert {c for c in ("CS220", "AI301", "HI150") if f"/course/{c}" in shown} == expected


def test_openapi_the_form_and_the_command_list_the_filters(extended, site, command):
    names = {name for name, _, _ in FILTERS}
    parameters = site.get("/openapi.json").json()["paths"]["/recommend"]["get"]["parameters"]
    described = {parameter["name"]: parameter["description"] for parameter in parameters}
    assert described.keys() >= names
    assert "Where the lectures are held." in described["campus"]

    form = page(site, "/").form
    assert {control.get("name") for control in form("input")} >= names - {"lab_hours"}
    assert [box["value"] for box in form("input", {"name": "campus"})] == ["Harbour", "North"]
    assert "max_lab_hours" in command(extended, "fields").output


def test_the_values_are_on_the_courses_page_and_in_an_answer(extended, site):
    lines = page(site, "/course/CS220").select("dl.details div")
    shown = {line.dt.text: [value.text for value in line("dd")] for line in lines}
    assert (shown["Campus"], shown["Hours in the lab"]) == (["Harbour", "North"], ["12"])
    assert (shown["Taught online"], shown["Department"]) == (["No"], ["Computing"])
    (department,) = [line.a["href"] for line in lines if line.dt.text == "Department"]
    assert "Machine Learning" in page(site, department).main.text

    (course,) = extended.recommend(QUESTION, lab_hours=12)
    assert course.fields == extended.catalogue().course("cs220").fields
    assert (course.fields["online"], course.fields["department"]) == ([False], ["Computing"])


def test_filters_combine_and_count_the_courses_that_say_nothing(extended):
    answer = extended.recommend(QUESTION, campus=["North", "Harbour"], online=True, max_credits=99)
    offered = sum(course.on_offer for course in extended.catalogue().courses.all.values())
    assert {course.code for course in answer} == {"AI301", "HI150"}
    assert answer.unstated["campus"] == offered - 3


@pytest.mark.parametrize(
    ("filters", "cause"),
    [
        ({"campuss": "North"}, 'no filter or option "campuss". Did you mean "campus"'),
        ({"campus": "Nort"}, 'Did you mean "North"'),
        ({"campus": '" } } # '}, "campus"),
        ({"min_lab_hours": "many"}, "must be a number"),
        ({"min_lab_hours": 3, "max_lab_hours": 2}, "above the maximum"),
        ({"online": "maybe"}, "neither yes nor no"),
        ({"description": "x"}, "no filter or option"),
    ],
)
def test_a_bad_filter_is_refused_and_never_ignored(extended, filters, cause):
    with pytest.raises(InputError, match=cause):
        extended.recommend(QUESTION, filters=filters)


def test_a_table_imported_before_its_field_counts_when_imported_again(university, folder):
    table = folder({"courses.csv": TABLE.replace("campus", "Site")})
    assert "Site" in str(university.import_files(table).notes)
    university.import_files(folder({"extension.ttl": EXTENSION}, "ontology"))
    university.import_files(table)
    assert codes(university, campus="Harbour") == {"CS220", "HI150"}


def test_a_cell_names_the_concept_that_a_steward_has_defined(university, folder):
    concepts = """:Arts a skos:Concept ; rdfs:label "Arts" .
        :History a skos:Concept ; skos:prefLabel "History"@en, "Storia"@it ; skos:broader :Arts ."""
    table = "code,title,department\nHI150,Rome,storia"
    university.import_files(folder({"extension.ttl": EXTENSION + concepts, "courses.csv": table}))
    assert university.query(OURS + "ASK { <course/HI150> :department :History }")
    assert codes(university, department="Arts") == {"HI150"}


def test_instructors_are_a_built_in_field(university, folder):
    table = 'code,title,Lecturers\nCS220,Databases,"Sample, A.; Example, B."'
    university.import_files(folder({"courses.csv": table}))
    assert codes(university, instructor="example, b.") == {"CS220"}


def test_an_extension_makes_a_filter_of_a_core_column(university, folder):
    table = "code,title,provider\nCS220,Databases,Night School"
    files = {"more.ttl": f"{PROLOGUE} rg:provider rg:filter true .", "courses.csv": table}
    university.import_files(folder(files))
    assert codes(university, provider="night school") == {"CS220"}


@pytest.mark.parametrize(
    ("declaration", "cause"),
    [
        ('rg:column "Titles"', "which RAGEAR itself uses"),
        ('rg:column "top" ; rg:filter true', "which RAGEAR itself uses"),
        ('rg:column "ects"', "which rg:credits uses"),
        ('rg:column "a", "b"', "needs one rg:column"),
        ("rg:filter true", "needs rg:column"),
        ('rg:column "a" ; rg:filter "perhaps"', "true or false"),
        ('rg:column "a" ; rdfs:domain rg:Student', "rg:column is for courses"),
        ('rg:column "a" ; rdfs:range rg:Lesson', "its range must be"),
    ],
)
def test_a_declaration_that_cannot_work_is_refused(university, folder, declaration, cause):
    before = university.status().number
    with pytest.raises((InputError, InvalidData), match=cause):
        university.import_files(folder({"x.ttl": f"{PROLOGUE} <urn:x:p> {declaration} ."}))
    assert university.status().number == before
