"""Every route, as every role, with markers in two students' records and a lecture for members."""

import shutil
from urllib.parse import quote

import pytest

import rageear
from rageear.endpoint import create_app

OWN, OTHER, WORDS, VIDEO = "Zzownmark", "Zzothermark", "zzwordsmark", "zzvideomark"
MARKERS = {OWN, OTHER, WORDS, VIDEO}
MAY_SEE = {
    "public": set(),
    "member": {WORDS, VIDEO},
    "student": {WORDS, VIDEO, OWN},
    "adviser": MARKERS,
    "steward": MARKERS,
}
SETTINGS = {
    "USER_HEADER": "X-User",
    "STUDENT_HEADER": "X-Student",
    "GROUPS_HEADER": "X-Groups",
    "ADVISER_GROUPS": "adviser",
    "STEWARD_GROUPS": "steward",
}
PREFIX = "@prefix : <https://example.edu/o#> . @prefix rg: <https://w3id.org/rageear/ontology#> ."
FILES = {
    "courses.csv": "code,title,access\nBEE1,Beekeeping,Members\nBEE2,Honey,public",
    "lessons.csv": "course,number,title,transcript,video_url\n"
    f"BEE1,1,Hives,hives.vtt,https://video.example/{VIDEO}",
    "hives.vtt": f"WEBVTT\n\n00:01.000 --> 00:09.000\nBees keep honey in hives, {WORDS}.",
    "students.csv": f"id,name\nM1,{OWN}\nM2,{OTHER}",
    "results.csv": f"student,course,status,term\nM1,CS101,passed,{OWN}\nM2,CS101,passed,{OTHER}",
    # A public course shares the lesson; a named graph has another; rules and shapes copy both.
    "more.trig": f"""{PREFIX}
        <course/BEE2> rg:hasLesson <lesson/BEE1/1> .
        <urn:graph> {{
          <course/BEE2> rg:hasLesson <lesson/own> .
          <lesson/own> a rg:Lesson ; <http://www.w3.org/2000/01/rdf-schema#label> "Bees swarm" ;
            rg:access "members" ; rg:hasChunk <chunk/own> ; rg:video <https://v.example/{VIDEO}> .
          <chunk/own> a rg:Chunk ; rg:text "Bees swarm, {WORDS}." ; :italian "Api, {WORDS}." .
          <https://v.example/{VIDEO}> a :Video . }}""",
    "extension.ttl": f"""{PREFIX}
        @prefix owl: <http://www.w3.org/2002/07/owl#> .
        @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
        rg:text rdfs:subPropertyOf :words .
        :says owl:propertyChainAxiom ( rg:hasChunk rg:text ) .
        :shows owl:propertyChainAxiom ( rg:hasLesson rg:video ) ; rg:column "shows" .
        :videoOf owl:inverseOf rg:video .""",
    "shapes.ttl": f"""{PREFIX} @prefix sh: <http://www.w3.org/ns/shacl#> .
        :Quoting a sh:NodeShape ; sh:targetNode <course/BEE1> ; sh:property [
          sh:path ( rg:hasLesson rg:hasChunk rg:text ) ;
          sh:maxLength 1 ; sh:severity sh:Info ] .""",
}
BASE = "http://localhost:8000/"
GRAPHS = [
    "urn:graph",
    *(f"https://w3id.org/rageear/graph/{name}" for name in ("inferred", "private", "ledger")),
    *(f"https://w3id.org/rageear/graph/members{rest}" for rest in ("", "/urn:graph")),
]
QUERIES = [
    "SELECT * { ?s ?p ?o }",
    "SELECT * { GRAPH ?g { ?s ?p ?o } }",
    "DESCRIBE <chunk/own> <lesson/BEE1/1> <student/M1> <student/M2>",
    'SELECT * { BIND(rgf:chunk("bees", 1) AS ?c) LATERAL { ?c ?p ?o } }',
    'SELECT * { SERVICE rgq:recommend { VALUES ?question { "bees" } } }',
    'SELECT * { SERVICE rgq:results { VALUES ?student { "M2" } } LATERAL { ?result ?p ?o } }',
    *(f"SELECT * FROM <{graph}> {{ ?s ?p ?o }}" for graph in GRAPHS),
    # The error of a function quotes its argument.
    'SELECT * { <chunk/own> rg:text ?t BIND(rgf:course("bees", ?t) AS ?x) }',
    'SELECT * { <student/M2> rdfs:label ?t BIND(rgf:course("bees", ?t) AS ?x) }',
]
NODES = [
    *("course/BEE1", "course/BEE2", "course/CS101", "lesson/BEE1/1", "lesson/own"),
    *(
        "chunk/BEE1/1/1",
        "chunk/own",
        "student/M1",
        "student/M2",
        f"result/M2/CS101/{OTHER.lower()}",
    ),
]
SEARCHES = [
    f"?q={question}{student}"
    for question in ("bees+and+honey", "", "bees+zzwordsmarc", "Beekeeping&method=ragear")
    for student in ("", "&student=M1", "&student=M2", "&student=M1&student=M2", "&student=+M2")
]


def gets(*addresses):
    return [("GET", address, None) for address in addresses]


def posts(address, *forms):
    return [("POST", address, form) for form in forms]


FORMS = [{"query": query} for query in QUERIES]
VISITS = {
    "search.search": gets(*(f"/{search}" for search in SEARCHES)),
    "search.own_page": gets(*(f"/me{search}" for search in SEARCHES)),
    "recommend.recommend": gets(*(f"/recommend{search}" for search in SEARCHES))
    + posts("/recommend", {"q": "bees", "student": "M2"}),
    "sparql.sparql": gets("/sparql", *(f"/sparql?query={quote(query)}" for query in QUERIES))
    + gets(*(f"/sparql?query={quote(QUERIES[0])}&default-graph-uri={graph}" for graph in GRAPHS))
    + posts("/sparql", {"update": 'INSERT DATA { <chunk/own> rg:text "a second text" }'}),
    "graph_store.store": gets("/store?default", *(f"/store?graph={graph}" for graph in GRAPHS)),
    "resources.resource": gets(*(f"/{node}" for node in NODES)),
    "resources.ontology": gets("/ontology"),
    "resources.shapes": gets("/shapes"),
    "browse.named_elsewhere": gets(*(f"/resource?iri={BASE}{node}" for node in NODES)),
    "browse.catalogue": gets("/catalogue"),
    "adviser.students": gets("/adviser", "/adviser?find=M2"),
    "console.console": gets("/console", "/console?q=bees&student=M2", "/console?q=bees&student=M1"),
    "console.run": posts("/console", *FORMS[2:]),
    "console.run_for_editor": posts("/console/results", *FORMS),
    "health.data_health": gets("/data-health"),
    "description.health": gets("/health"),
    "description.api": gets("/openapi.json"),
    "description.void": gets("/.well-known/void"),
    "signing_in.sign_in": gets("/sign-in?next=/me"),
    "signing_in.by_form": posts("/sign-in", {"role": "steward"}, {"token": ""}),
    "signing_in.start": gets("/sign-in/start"),
    "signing_in.callback": gets("/sign-in/callback?code=1&state=1"),
    "signing_in.sign_out": posts("/sign-out", {}),
    "assets.asset": gets("/assets/site.css"),
    "assets.theme_file": gets("/theme/logo.svg"),
    "assets.colours": gets("/theme.css"),
}


@pytest.fixture(scope="module")
def app(demo, tmp_path_factory):
    folder = tmp_path_factory.mktemp("marked")
    for name, text in FILES.items():
        (folder / name).write_text(text)
    store = shutil.copytree(demo.versions.root, tmp_path_factory.mktemp("store") / "store")
    university = rageear.open(store)
    university.import_files([folder / name for name in FILES if not name.endswith(".vtt")])
    with pytest.MonkeyPatch.context() as patch:
        for name, value in SETTINGS.items():
            patch.setenv(f"RAGEEAR_{name}", value)
        app = create_app(store, workers=1)
        yield app
        app.extensions["rageear"].close()


def headers_of(role):
    own = {"X-Student": "M1"} if role == "student" else {}
    return {} if role == "public" else {"X-User": "someone", "X-Groups": role, **own}


def markers_seen(app, role, **more):
    seen = set()
    for endpoint, visits in VISITS.items():
        for method, address, form in visits:
            assert app.url_map.bind("").match(address.split("?")[0], method)[0] == endpoint
            for accept in ("text/html", "text/turtle, */*;q=0.1"):
                headers = {**headers_of(role), "Accept": accept, **more}
                with app.test_client().open(
                    address, method=method, data=form, headers=headers
                ) as r:
                    assert r.status_code != 500, (address, form)
                    whole = f"{r.headers}{r.text}".replace(f"/{OTHER.lower()}", "")
                    found = {marker for marker in MARKERS if marker in whole}
                    assert found <= MAY_SEE[role], (address, form, accept)
                    assert not found or "no-store" in r.headers["Cache-Control"], address
                    assert not (found and "Access-Control-Allow-Origin" in r.headers), address
                seen |= found
    return seen


def test_the_walk_knows_every_route(app):
    assert VISITS.keys() == app.view_functions.keys()


# Those who see most come first, so that anything that a cache kept of them would show.
@pytest.mark.parametrize("role", list(MAY_SEE)[::-1])
def test_a_role_gets_its_own_markers_and_no_others(app, role):
    assert markers_seen(app, role) == MAY_SEE[role]


def test_another_sites_script_gets_nothing_with_a_stewards_sign_in(app):
    foreign = {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Mode": "cors"}
    assert markers_seen(app, "public", **headers_of("steward"), **foreign) == set()


def test_a_tag_that_a_member_was_given_does_not_confirm_their_copy_to_a_visitor(app):
    tag = app.test_client().get("/chunk/own", headers=headers_of("member")).headers["ETag"]
    assert app.test_client().get("/chunk/own", headers={"If-None-Match": tag}).status_code == 200


def test_anyone_finds_a_members_course_and_sees_which_lesson_matches(app):
    answer = app.test_client().get("/recommend?q=bees+keep+honey+in+hives").json
    (course,) = (course for course in answer["recommendations"] if course["code"] == "BEE1")
    (passage,) = course["evidence"]
    assert (passage["lesson"], passage["withheld"]) == ("Hives", True)
    assert (passage["text"], passage["quote"], passage["url"]) == ("", "", None)
