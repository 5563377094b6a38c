import json
import subprocess
import sys

import pytest
from pyoxigraph import RdfFormat, parse


def test_demo_recommends_and_can_run_again(university, command):
    result = command(university, "demo")

    assert result.exit_code == 0
    assert "Nothing was changed" in result.stdout
    assert "1. AI301  Machine Learning" in result.stdout


def test_the_demo_stays_out_of_a_store_with_other_data(empty, command):
    empty.update("INSERT DATA { <urn:a> <urn:b> <urn:c> }")

    result = command(empty, "demo")

    assert result.exit_code == 2
    assert "holds other data" in result.stderr
    assert empty.query("ASK { ?course a rg:Course }") is False


def test_recommend_shows_factors_passages_and_the_query(demo, command):
    result = command(demo, "recommend", "Roman emperors", "--method=ragear", "--show-query")

    for expected in ("rgf:search(", "1. HI150", "lesson coverage", "hi150/", ".mp4#t="):
        assert expected in result.stdout


def test_recommend_prints_json_alone(demo, command):
    result = command(demo, "recommend", "neural networks", "--student", "S1", "--format", "json")

    assert "AI410" in [course["code"] for course in json.loads(result.stdout)["blocked"]]


def test_recommend_prints_routes(demo, command):
    output = " ".join(command(demo, "recommend", "RDF and SPARQL", "--passed", "").stdout.split())

    assert "Route: CS101, then CS220. That is 13.5 credits." in output


def test_escape_codes_in_the_data_do_not_reach_the_terminal(university, command):
    university.update(r'INSERT DATA { <urn:a> rdfs:comment "\u001B]0;title\u0007" }')

    output = command(
        university, "query", "SELECT ?c { <urn:a> rdfs:comment ?c }", color=True
    ).stdout

    assert "\ufffd]0;title\ufffd" in output


@pytest.mark.parametrize(
    ("format", "expected"),
    [
        ("table", "HI150"),
        ("csv", "code\nHI150"),
        ("tsv", '?code\n"HI150"'),
        ("xml", "<literal>HI150"),
        ("json", '"value":"HI150"'),
    ],
)
def test_query_formats(demo, command, format, expected):
    query = 'SELECT ?code { ?c rg:code ?code ; rdfs:label "The Roman World" }'

    assert expected in command(demo, "query", query, "--format", format).stdout


def test_query_reads_a_file_or_standard_input(demo, command, folder):
    query = "CONSTRUCT WHERE { <course/HI150> rg:credits ?credits }"
    file = folder({"credits.rq": "\ufeff" + query}) / "credits.rq"

    for result in (command(demo, "query", file), command(demo, "query", "-", input=query)):
        assert [quad.object.value for quad in parse(result.stdout, RdfFormat.TURTLE)] == ["5"]


def test_query_lists_and_runs_the_library(demo, command):
    assert "why-not student=… code=…" in command(demo, "query").stdout
    assert "AI420" in command(demo, "query", "eligibility", "student=S3").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["query", "missing.rq"], "no file missing.rq"),
        (["query", "SELECT * {"], "not valid SPARQL"),
        (["export", "courses.csv"], "An export is RDF, so name it courses.trig"),
        (["query", "ASK {}", "--format", "turtle"], "not as turtle"),
        (["query", 'SELECT (rgf:course("x", ?n) AS ?c) { VALUES ?n { 1 0 } }'], "rgf:course"),
        (["recommend", "x", "--level", "Bachelors"], 'Did you mean "Bachelor"'),
    ],
)
def test_a_failure_prints_its_cause_and_no_answer(demo, command, arguments, message):
    result = command(demo, *arguments)

    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_invalid_data_has_its_own_exit_code(university, command):
    result = command(university, "update", 'INSERT DATA { <course/CS101> rg:credits "six" }')

    assert result.exit_code == 1
    assert "course CS101, rg:credits" in result.stderr
    assert command(university, "validate").exit_code == 0
    assert json.loads(command(university, "status", "--format", "json").stdout)["number"] == 1


def test_reading_a_missing_store_says_how_to_make_one(empty, command):
    assert "rageear import" in command(empty, "recommend", "anything").stderr
    assert not empty.versions.root.exists()


def test_an_update_says_when_it_has_started_a_store(empty, command):
    said = [
        command(empty, "update", f"INSERT DATA {{ <urn:a> <urn:b> {n} }}", *options).stderr
        for n, options in enumerate([["--dry-run"], [], []])
    ]

    assert ["started one" in text for text in said] == [False, True, False]


def test_help_and_status_import_nothing_heavy(demo):
    script = f"""
import sys
from rageear.cli import main
main(["status", "--store", {str(demo.versions.root)!r}], standalone_mode=False)
print(sorted({{"numpy", "pyoxigraph", "flask", "rdflib"}} & set(sys.modules)))"""

    output = subprocess.check_output([sys.executable, "-c", script], text=True)

    assert "17 courses, 69 lessons" in output
    assert output.endswith("[]\n")


def test_deleting_a_chunk_but_not_its_link_says_what_is_left_to_do(university, command):
    result = command(university, "update", "DELETE WHERE { <chunk/CS101/1/1> ?p ?o }")

    problem, _ = result.stderr.splitlines()
    rest = problem.partition("too: ")[2]
    assert university.update(f"DELETE WHERE {{ <chunk/CS101/1/1> ?p ?o }} ; {rest}").version == 2


@pytest.mark.parametrize(("iri", "name"), [("student/Z2", "Z2"), ("urn:people:z", "urn:people:z")])
def test_a_student_without_an_id_is_forgotten_by_their_iri(university, command, iri, name):
    university.update(f'INSERT DATA {{ <{iri}> a rg:Student ; rdfs:label "Demo Student Z" }}')

    assert command(university, "forget", name).exit_code == 0
    assert university.query('ASK { ?who ?p "Demo Student Z" }') is False
