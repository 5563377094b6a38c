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
    ("department", "science>computing", {"CS220", "AI301"}),
    ("min_lab_hours", "12", {"CS220", "AI301"}),
    ("max_lab_hours", "11,5", {"HI150"}),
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
    shown = str(page(site, "/", q=QUESTION, **{name: value}).select(".matches, #nearest"))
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
        ({"online": "maybe"}, '"online" must be yes or no'),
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
    concepts = """:Arts a :Department ; rdfs:label "Arts" .
        :History a :Department ; skos:prefLabel "History"@en, "Storia"@it ; skos:broader :Arts ."""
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
        ('rg:column "a" ; rg:filtr true', "Did you mean rg:filter"),
        ('rg:column "a" ; rg:Filter true', "Did you mean rg:filter"),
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


@pytest.fixture
def add(university, folder):
    """Import the manual's extension with more Turtle, and a table of CS220, AI301 and HI150."""

    def add(turtle, header, *cells):
        rows = map(",".join, zip(("CS220,A", "AI301,B", "HI150,C"), cells, strict=False))
        table = "\n".join([f"code,title,{header}", *rows])
        return university.import_files(folder({"x.ttl": EXTENSION + turtle, "courses.csv": table}))

    return add


def test_concepts_with_one_name_are_told_apart_by_their_paths(university, add):
    add("", "department", "Science > Other", "Arts > Other")
    catalogue = university.catalogue()
    listed = catalogue.facet(catalogue.fields["department"]).courses
    assert listed == {"Arts": 1, "Arts > Other": 1, "Science": 1, "Science > Other": 1}
    assert codes(university, department="arts > other") == {"AI301"}
    assert codes(university, department="Other") == {"CS220", "AI301"}


@pytest.mark.parametrize("cells", [("Science > Optics", "Optics"), ("Optics", "Science > Optics")])
def test_a_name_without_its_path_is_noted(add, cells):
    assert "are two concepts" in str(add("", "department", *cells).notes)


def test_a_name_that_no_defined_concept_has_is_noted(add):
    report = add(':Law a :Department ; rdfs:label "Law" .', "department", "Law", "Lwa")
    (note,) = [note for note in report.notes if "concept" in note.message]
    assert '"Lwa" is none of the concepts' in note.message


def test_a_field_takes_no_concept_of_another(university, add):
    field = ':%s a owl:ObjectProperty ; rg:column "%s" ; rg:filter true .'
    add(
        field % ("topic", "topic") + ':Law a :Department ; rdfs:label "Law" .',
        "topic",
        "Law; Computing",
    )
    rows = university.query(OURS + "SELECT ?topic { ?course :topic ?topic } ORDER BY ?topic")
    assert [row["topic"].value.split("/", 3)[3] for row in rows] == ["topic/computing", "topic/law"]

    both = field % ("topic", "topic") + field % ("hall", "hall")
    with pytest.raises(InvalidData, match="its own subclass"):
        add(both + ':North a skos:Concept ; rdfs:label "North" .', "topic", "North")


def test_text_that_has_become_a_hierarchy_can_still_be_filtered(university, add, folder):
    add("", "campus", "North")
    changed = EXTENSION.replace(
        "owl:DatatypeProperty ; rdfs:range xsd:string", "owl:ObjectProperty"
    )
    university.import_files(folder({"x.ttl": changed}))
    assert codes(university, campus="North") == {"CS220"}


def test_one_and_the_same_value_meets_both_bounds(university, add):
    add(':labHours rg:separators ";" .', "lab hours", "1;10", "5", "-2")
    assert codes(university, min_lab_hours=4, max_lab_hours=6) == {"AI301"}
    assert codes(university, max_lab_hours=0) == {"HI150"}


def test_a_field_of_whole_numbers_takes_no_others(university, add):
    seats = ':seats rdfs:range xsd:integer ; rg:column "seats" .'
    for cell in ("1.000", "7.5"):
        with pytest.raises(InvalidData, match=r"row 2.*seats.*not a whole number"):
            add(seats, "seats", cell)
    add(seats, "seats", "40.0")
    assert str(university.catalogue().course("CS220").fields["seats"]) == "[40]"


def test_letter_case_makes_no_difference_in_turkish(university, add):
    add("", "campus", "İSTANBUL", "IŞIK")
    assert codes(university, campus=["istanbul", "\u0131ş\u0131k"]) == {"CS220", "AI301"}


def test_an_extension_turns_a_built_in_filter_off(university, add):
    add("rg:instructor rg:filter false .", "instructor", "Sample")
    with pytest.raises(InputError, match="no filter"):
        codes(university, instructor="Sample")


@pytest.mark.parametrize(
    "given",
    [
        {"online": "no"},
        {"online": "False"},
        {"department": "Science > Computing"},
        {"lab_hours": "12"},
    ],
)
def test_the_form_sends_again_every_filter_in_use(site, given):
    controls = page(site, "/", q=QUESTION, **given).form("input")
    sent = [
        c
        for c in controls
        if c.get("value") and (c.get("type") != "checkbox" or c.has_attr("checked"))
    ]
    assert [(c["name"], c["value"]) for c in sent] == [("q", QUESTION), *given.items()]


def test_the_page_says_that_an_unknown_filter_is_not_applied(site):
    assert "not applied: campsu." in page(site, "/", q=QUESTION, campsu="North").main.text
    assert "not applied" not in page(site, "/", q=QUESTION, utm_source="letter").main.text
