"""Random graphs around students, written in any order and by any route."""

import io
import random

import pytest
from pyoxigraph import CanonicalizationAlgorithm, Dataset, Quad

import rageear
from rageear.endpoint import create_app

from ..stores import traces

PREFIXES = """PREFIX : <urn:x:> PREFIX rg: <https://w3id.org/rageear/ontology#>
PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#> PREFIX owl: <http://www.w3.org/2002/07/owl#>
"""
EXTENSION = """:ontology a owl:Ontology . :Doctoral a owl:Class ; rdfs:subClassOf rg:Student .
:tutors a owl:ObjectProperty ; rdfs:range rg:Student .
:livesAt a owl:ObjectProperty ; owl:inverseOf :houses ."""
CATALOGUE = """:z a rg:ExternalCourse ; rg:code "Z" .
:c a rg:Course ; rg:code "C" ; rdfs:label "Chemistry" ; rg:language "en" ; :room [ :seats 9 ] ;
   rg:requires [ a rg:Requirement ; rg:atLeast 1 ;
                 rg:option [ a rg:Option ; rg:optionCourse :z ] ] ."""
BLANKS = [":c :room ?b", ":c rg:requires ?b", ":c rg:requires/rg:option ?b"]
PUBLIC = [":p0", ":p1", ":p2"]
STUDENTS = {":Qzvxk": "Jwqkzx", ":Wxkqj": "Vkzqwj"}
"""Each with the text of their secrets. These are unlike any other, so compression leaves them."""


def public_facts(rng):
    """Every public node is led to from the course, in the end."""
    for number, node in enumerate(PUBLIC):
        yield f"{rng.choice([':c', *PUBLIC[:number]])} :near {node} ."
        yield f"{node} :name '{node}' ; :next {rng.choice(PUBLIC)} ; :door [ :width {number} ] ."
        yield f":hall{number} :houses {node} ; :name 'led to by inference alone' ."


def student_facts(rng, student, secret):
    home, town = f":{secret}Home", f":{secret}Town"
    yield rng.choice(
        [f"{student} a rg:Student .", f"{student} a :Doctoral .", f":p0 :tutors {student} ."]
    )
    yield rng.choice([f"{student} :livesAt {home} .", f"{home} :houses {student} ."])
    yield f"{home} :in {town} ; :street '{secret}' ."
    alias = f":{secret}Alias owl:sameAs {student} ; :nick '{secret}' ."
    result = f"""{student} rg:hasResult
        [ a rg:Result ; rg:resultCourse :z ; rg:status 'passed' ; rg:grade '{secret}' ] ."""
    others = [
        f"{student} rdfs:label '{secret}' .",
        f"{town} :name '{secret}' ; :has {home} ; :near {rng.choice(PUBLIC)} .",
        f"{student} :likes {rng.choice(PUBLIC)}, :c .",
        f"{rng.choice(PUBLIC)} :knows {student} .",
        f"{student} :phone [ :dial [ :digits '{secret}' ] ; :at {rng.choice(PUBLIC)} ] .",
        f"{rng.choice(PUBLIC)} :review [ :about [ :who {student} ] ; :text '{secret}' ] .",
        rng.choice([alias, result]),  # a result cannot have two students
    ]
    yield from rng.sample(others, 5)


def public_view(store):
    query = "SELECT * { { ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } } }"
    with store.snapshot().query(query, private=False) as rows:
        quads = Dataset(Quad(row["s"], row["p"], row["o"], row["g"]) for row in rows)
    for graph in ("ontology", "shapes"):  # large, and refused if they name a student
        for quad in [q for q in quads if str(q.graph_name).endswith(f"/{graph}>")]:
            quads.discard(quad)
            quads.discard(Quad(*quad.triple))
    quads.canonicalize(CanonicalizationAlgorithm.UNSTABLE)
    return set(quads)


def private_text(store):
    store.export(output := io.BytesIO(), format="nquads", students=True)
    return output.getvalue().decode()


@pytest.fixture
def upload(monkeypatch):
    monkeypatch.setenv("RAGEEAR_TOKEN", "token")
    apps = {}

    def upload(store, turtle, graph):
        root = store.versions.root
        apps[root] = apps.get(root) or create_app(root, workers=1)
        headers = {"Authorization": "Bearer token", "Content-Type": "text/turtle"}
        where = f"graph=urn:x{graph}" if graph else "default"
        response = apps[root].test_client().post(f"/store?{where}", data=turtle, headers=headers)
        assert response.status_code < 300, response.text

    yield upload
    for app in apps.values():
        app.extensions["rageear"].close()


@pytest.mark.parametrize("seed", range(6))
def test_the_public_sees_the_store_as_it_would_be_without_students(seed, tmp_path, folder, upload):
    rng = random.Random(seed)
    store, twin, rebuilt = (rageear.open(tmp_path / name) for name in ("store", "twin", "rebuilt"))
    for each in (store, twin):
        each.import_files(folder({"a.ttl": PREFIXES + EXTENSION + CATALOGUE}))
    facts = [(fact, True) for fact in public_facts(rng)]
    facts += [(fact, False) for pair in STUDENTS.items() for fact in student_facts(rng, *pair)]
    rng.shuffle(facts)

    while facts:
        batch = [facts.pop() for _ in range(min(len(facts), rng.randint(1, 5)))]
        route, graph = rng.choice(["update", "import", "upload"]), rng.choice(["", ":g", ":h"])
        turtle = " ".join(fact for fact, _ in batch)
        block = f"GRAPH {graph} {{ %s }}" if graph else "%s"
        if route == "update":
            store.update(f"{PREFIXES} INSERT DATA {{ {block % turtle} }}")
        elif route == "import":
            store.import_files(folder({"a.trig": PREFIXES + block % turtle}, str(len(facts))))
        else:
            upload(store, PREFIXES + turtle, graph)
        public = " ".join(fact for fact, is_public in batch if is_public)
        twin.update(f"{PREFIXES} INSERT DATA {{ {block % public} }}")
    for student in STUDENTS:
        link = rng.choice([f"{student} :waived ?b", f"?b :waivedFor {student}"])
        store.update(f"{PREFIXES} INSERT {{ {link} }} WHERE {{ {rng.choice(BLANKS)} }}")

    expected = public_view(twin)
    assert public_view(store) == expected
    rebuilt.import_files(folder({"all.nq": private_text(store)}, "export"))
    assert public_view(rebuilt) == expected

    (gone, secret), (_, other) = rng.sample(sorted(STUDENTS.items()), 2)
    for each in (store, rebuilt):
        others = private_text(each).count(other)
        each.forget(f"urn:x{gone}")
        assert traces(each.versions.root, [gone, secret]) == set()
        assert private_text(each).count(other) == others
        assert public_view(each) == expected
