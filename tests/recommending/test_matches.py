"""Good matches, what people type for them, and those that a scope leaves out."""

import csv
import random

import pytest

import rageear
from rageear.retrieval.search import METHODS

LISTED = """code,title,description,instructor,equivalent,terms
1.101,Bridges,Loads and spans of steel bridges.,Ada Quillon,,Spring
11.01,Zoning,How the law shapes cities.,"Law, Bo",,Spring
GEO 20,Volcanoes,Magma and eruptions.,,,Spring
ENV 20,Volcanoes,Magma and eruptions.,,,Autumn
MUS 1,Fugue,Counterpoint after Bach.,,MUS 9,Spring
MUS 9,Baroque Counterpoint,Writing canons and fugues.,,,Spring
1789,Thesis,,,,Spring
1790,Thesis,,,,Spring
"""


@pytest.fixture(scope="module")
def listed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("listed")
    (folder / "courses.csv").write_text(LISTED)
    university = rageear.open(folder / "store")
    university.import_files(folder / "courses.csv", model="intfloat/e5-small-v2")
    return university


def good(answer):
    return [course.code for course in answer if course.good_match]


def left_out(answer):
    return {course.code: (course.reasons, course.lift) for course in answer.left_out}


@pytest.mark.parametrize("question", ["quantum mechanics", "how to play the guitar", "chemistry"])
def test_a_subject_that_nobody_teaches_has_no_good_match(demo, question):
    answer = demo.recommend(question)

    assert (answer.weak_match, good(answer), len(answer)) == (True, [], 5)
    assert "never mention" in answer[0].why[0]


@pytest.mark.parametrize("method", METHODS)
def test_a_course_is_judged_alike_under_every_method(demo, method):
    assert good(demo.recommend("DNA", method=method, top=17)) == ["BI110"]


def test_only_good_matches_are_listed_as_blocked(demo):
    assert demo.recommend("DNA", passed=[]).blocked == []


def test_sparql_judges_each_course_in_its_scope(demo):
    query = """SELECT ?code WHERE {
        { SELECT (rgf:search("ancient Rome", rgf:among(?c)) AS ?s) { ?c rg:offeredIn "%s" } }
        ?course rg:code ?code FILTER(rgf:goodMatch(?s, ?course)) }"""

    assert [row["code"].value for row in demo.query(query % "Autumn")] == ["HI150"]
    assert demo.query(query % "Spring") == []


def test_a_scope_neither_makes_nor_loses_a_good_match(demo):
    rng = random.Random(0)
    filters = {"term": ["Autumn", "Spring"], "level": ["Master"], "max_credits": [5, 6]}
    for question in ("computing", "statistics", "neural networks", "markets", "welding"):
        everywhere = good(demo.recommend(question, top=17))
        for _ in range(4):
            chosen = {n: rng.choice(filters[n]) for n in rng.sample(sorted(filters), 2)}
            answer = demo.recommend(question, top=17, filters=chosen)
            assert sorted([*good(answer), *left_out(answer)]) == sorted(everywhere)
            assert good(answer) == [course.code for course in answer][: len(good(answer))]
            assert answer.weak_match == (not good(answer))
            for course in answer.left_out:
                lifted = demo.recommend(question, top=17, filters=chosen | course.lift)
                assert course.code in good(lifted)


@pytest.mark.parametrize(
    ("question", "options", "code", "reasons", "lift"),
    [
        ("ancient Rome", {"term": "Spring"}, "HI150", ["it runs in Autumn"], {"term": None}),
        ("DNA", {"level": "Master"}, "BI110", ["its level is Bachelor"], {"level": None}),
        ("DNA", {"passed": "bi110,CS101"}, "BI110", ["you have passed it"], {"passed": ["CS101"]}),
        ("DNA", {"student": "S2"}, "BI110", ["it is outside your plan"], {"outside_plan": True}),
        (
            "CS101",
            {"student": "S2"},
            "CS101",
            ["you have passed its equivalent CS100"],
            {"student": None, "outside_plan": None},
        ),
        (
            "probability",
            {"passed": "ST125,MA100"},
            "ST120",
            ["it cannot be taken as well as ST125"],
            {"passed": ["MA100"]},
        ),
        ("cs100", {}, "CS100", ["it is retired"], None),
    ],
)
def test_a_match_that_is_left_out_says_why_and_how_to_lift_that(
    demo, question, options, code, reasons, lift
):
    answer = demo.recommend(question, **options)

    assert left_out(answer)[code] == (reasons, lift)
    assert code not in [course.code for course in answer.blocked]


def test_the_command_tells_matches_from_the_rest(demo, command):
    output = command(demo, "recommend", "ancient Rome", "--term", "Spring").stdout

    assert "HI150  The Roman World: it runs in Autumn. Ask again without --term." in output
    assert ("The nearest courses:" in output, "1. " in output) == (True, False)


@pytest.mark.parametrize(
    ("question", "code"),
    [
        *[(typed, "CS220") for typed in ("cs220", "CS 220", "cs-220", "what is Cs.220 about?")],
        ("the roman world", "HI150"),
        ("history", "HI150"),
        ("I passed MA110 and want to learn about Rome", "HI150"),
        ("I want to study history", "HI150"),
        ("philosophy courses", "PH340"),
        ("genetcs", "BI110"),
        ("machine lerning", "AI301"),
        ("dtaabases", "CS220"),
        ("microeconomcis", "EC101"),
        ("natural selction", "BI110"),
        ("semantic wbe", "CS320"),
        ("earth science", "EN210"),
    ],
)
def test_what_people_type_finds_its_course_first(demo, question, code):
    assert good(demo.recommend(question))[:1] == [code]


def test_a_word_is_told_from_others_with_its_stem(demo):
    answer = demo.recommend("transformers", top=17)

    why = {course.code: " ".join(course.why) for course in answer}
    assert "AI410" in good(answer)
    assert ("comes up" in why["AI410"], "comes up" in why["MA110"]) == (True, False)


@pytest.mark.xfail(strict=True, reason="The model puts the word next to 'transformations'.")
def test_a_course_that_says_the_word_comes_before_one_that_says_a_similar_word(demo):
    assert demo.recommend("transformers")[0].code in ("AI410", "AI420")


@pytest.mark.parametrize(
    ("question", "expected"),
    [("statistics", {"ST120", "ST125"}), ("AI", {"AI301", "AI410", "AI420"})],
)
def test_a_passing_mention_is_no_match_beside_a_whole_discipline(demo, question, expected):
    assert expected <= set(good(demo.recommend(question))) <= expected | {"PH340"}


@pytest.mark.parametrize("code", ["CS999", "cs 22", "AI 302b"])
def test_an_unknown_code_matches_nothing(demo, code):
    answer = demo.recommend(code)

    assert (answer.weak_match, answer[0].why) == (True, ["No course has the code that you gave."])


def test_a_lift_reaches_a_match_below_the_top(demo):
    for course in demo.recommend("computing", term="Spring", top=3).left_out:
        assert course.code in good(demo.recommend("computing", **{"top": 3} | course.lift))


def test_a_match_outside_the_plan_says_what_else_is_in_the_way(demo):
    reasons, lift = left_out(demo.recommend("statistics", student="S2"))["ST125"]

    assert reasons == ["it is outside your plan", "it cannot be taken as well as ST120"]
    assert "ST125" in good(demo.recommend("statistics", **lift | {"outside_plan": False}))


def test_the_papers_methods_search_for_the_question_as_it_is(demo):
    assert demo.recommend("genetcs").searched_for == "genetics"
    assert demo.recommend("genetcs", method="ragear").searched_for == "genetcs"


@pytest.mark.parametrize(
    "question", ["maths", "welding", "carrelage", "Yeats", "Hobbes", "shaders"]
)
def test_a_real_word_is_not_corrected(demo, question):
    assert demo.recommend(question).searched_for == question


@pytest.mark.parametrize(
    ("question", "named"),
    [
        ("1.101", {"1.101": "code"}),
        ("11.01", {"11.01": "code"}),
        ("1101", {"1.101": "code", "11.01": "code"}),
        ("1789", {"1789": "code"}),
        ("France in 1789", {}),
        ("I want to take MUS 9 Baroque Counterpoint next term", {"MUS 9": "code"}),
        ("I passed MUS 9 and now like steel bridges", {}),
        ("professor Quillon", {"1.101": "instructor"}),
        ("Bo Law", {"11.01": "instructor"}),
        ("law", {}),
        ("Ada Quillon's class", {"1.101": "instructor"}),
        ("110.1", {}),
        ("I took MUS 9", {"MUS 9": "code"}),
    ],
)
def test_a_name_is_told_from_a_word_that_looks_like_one(listed, question, named):
    search = listed.recommend(question).search
    courses = listed.catalogue().courses.all
    codes = {str(node): course.code for node, course in courses.items()}

    found = search.matches.understanding.named
    assert {codes[search.index.courses[n]]: kind for n, kind in found.items()} == named


@pytest.mark.parametrize(
    ("question", "options", "place"),
    [
        ("lava and eruptions", {}, ["ENV 20", "GEO 20"]),
        ("geo20", {}, ["GEO 20", "ENV 20"]),
        ("lava and eruptions", {"term": "Spring"}, ["GEO 20"]),
        ("fugue", {}, ["MUS 1", "MUS 9"]),
        ("thesis", {}, ["1789"]),
    ],
)
def test_equivalent_and_cross_listed_courses_share_a_place(listed, question, options, place):
    first, *others = answer = listed.recommend(question, top=9, **options)

    assert [first.code, *(other.code for other in first.equivalents)] == place
    assert not {course.code for course in others} & set(place)
    assert not answer.left_out
    assert len(listed.recommend(question, top=9, method="metadata")) == 8


@pytest.mark.parametrize(
    ("change", "question"),
    [
        ('INSERT DATA { <course/HI150> rg:instructor "Ada Quillon" }', "Quillon"),
        (
            'INSERT { ?d skos:altLabel "Altertum" } WHERE { <course/HI150> rg:discipline ?d }',
            "Altertum",
        ),
        (
            'DELETE { ?d rdfs:label ?old } INSERT { ?d rdfs:label "Antiquities" } '
            "WHERE { <course/HI150> rg:discipline ?d . ?d rdfs:label ?old }",
            "antiquities",
        ),
        (
            'DELETE { ?c rg:code "HI150" } INSERT { ?c rg:code "Z9" } WHERE { ?c rg:code "HI150" }',
            "z 9",
        ),
    ],
)
def test_a_new_name_counts_from_the_very_next_write(university, change, question):
    assert university.update(change).embedded == 0

    answer = university.recommend(question)
    assert (answer[0].title, answer.search.matches.named.any()) == ("The Roman World", True)
    assert not university.check().problems


def test_real_codes_and_titles_find_their_courses(shared, empty, tmp_path):
    rows = csv.DictReader((shared / "catalogues/mit/courses.csv").read_text("utf-8").splitlines())
    rows = random.Random(0).sample([row for row in rows if row["title"] != row["code"]], 150)
    table = tmp_path / "courses.csv"
    with table.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("code", "title"), *((r["code"], r["title"]) for r in rows)])
    empty.import_files(table, model="intfloat/e5-small-v2")

    for row in rows[:40]:
        assert good(empty.recommend(row["code"].lower().replace(".", " ")))[0] == row["code"]
        assert empty.recommend(row["title"].upper())[0].title == row["title"]
