"""However a student's record is written, the public sees nothing of it."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rageear
from rageear.errors import InvalidData

PREFIXES = """PREFIX : <urn:x:> PREFIX rg: <https://w3id.org/rageear/ontology#>
PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#> PREFIX owl: <http://www.w3.org/2002/07/owl#>
"""
EXTENSION = """<urn:x:ontology> a owl:Ontology .
:Doctoral a owl:Class ; rdfs:subClassOf rg:Student .
:supervisor a owl:ObjectProperty ; rdfs:domain rg:Student .
:tutors a owl:ObjectProperty ; rdfs:range rg:Student .
:tutoredBy a owl:ObjectProperty ; owl:inverseOf :tutors .
"""
EVERYTHING = "SELECT * { { ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } } UNION { GRAPH ?g {} } }"


@pytest.fixture(scope="module")
def extended(tmp_path_factory):
    folder = tmp_path_factory.mktemp("privacy")
    (folder / "extension.ttl").write_text(PREFIXES + EXTENSION)
    university = rageear.open(folder / "store")
    university.import_files(folder / "extension.ttl")
    return university


@pytest.fixture
def store(extended):
    extended.update("DROP ALL")
    return extended


def insert(store, data):
    store.update(f"{PREFIXES} INSERT DATA {{ {data} }}")


def seen(store, *, private):
    with store.snapshot().query(EVERYTHING, private=private) as rows:
        return " ".join(str(term) for row in rows for term in row)


WAYS = {
    "class": [':ada a rg:Student ; rdfs:label "secret"'],
    "subclass": [':ada a :Doctoral ; rdfs:label "secret"'],
    "core domain": [':ada rg:studentId "secret"'],
    "own domain": [':ada :supervisor :bob ; rdfs:label "secret"'],
    "range of an inverse": [':ada :tutoredBy :bob ; rdfs:label "secret"'],
    "sameAs": [':alias rdfs:label "secret"', ":ada a rg:Student", ":alias owl:sameAs :ada"],
    "blank nodes": [':ada a rg:Student ; :home [ :street [ :name "secret" ] ]'],
    "blank student": ['[] a :Doctoral ; rdfs:label "secret"'],
    "blank owner": [":ada a rg:Student", ':bob :wrote [ :about :ada ; :text "secret" ]'],
    "named graph": ['GRAPH :g { :ada a :Doctoral } GRAPH :h { :ada rdfs:label "secret" }'],
    "later typing": [
        'GRAPH :g { :ada :home [ :name "secret" ] } :bob :knows :ada',
        ":ada a :Doctoral",
    ],
    "later facts": [":ada a :Doctoral", 'GRAPH :g { :ada rdfs:label "secret" }'],
    "as a predicate": [':bob :ada "secret"', ":ada a rg:Student"],
    "minted IRI": ['<student/ada> rdfs:label "secret"'],
}


@pytest.mark.parametrize("writes", WAYS.values(), ids=WAYS)
def test_a_student_record_is_private_however_it_is_written(store, writes):
    for data in writes:
        insert(store, data)

    public = seen(store, private=False)
    assert "secret" in seen(store, private=True)
    assert [word for word in ("secret", ":ada", "/ada", ":alias") if word in public] == []


def test_a_new_axiom_makes_earlier_records_private(empty, folder):
    insert(empty, ':ada a :Doctoral ; rdfs:label "secret"')
    assert "secret" in seen(empty, private=False)

    empty.import_files(folder({"extension.ttl": PREFIXES + EXTENSION}))

    assert "secret" not in seen(empty, private=False)


@pytest.mark.parametrize(
    "update",
    [
        "COPY rgg:private TO :g",
        "MOVE rgg:private TO DEFAULT",
        "INSERT { GRAPH :g { ?s ?p ?o } } WHERE { ?s a rg:Student ; ?p ?o }",
        "DELETE WHERE { ?s a :Doctoral }",
    ],
)
def test_an_update_does_not_carry_a_record_into_the_open(store, update):
    insert(store, ':ada a :Doctoral ; :home [ :name "secret" ]')

    store.update(PREFIXES + update)

    assert "secret" in seen(store, private=True)
    assert not [word for word in ("secret", ":ada") if word in seen(store, private=False)]


@pytest.mark.parametrize("update", ["CREATE GRAPH :ada", "INSERT DATA { GRAPH :ada { :a :b :c } }"])
def test_a_graph_cannot_be_named_after_a_student(store, update):
    insert(store, ":ada a rg:Student")
    with pytest.raises(InvalidData, match="name is public"):
        store.update(PREFIXES + update)


NODES = st.sampled_from([":n0", ":n1", ":n2", ":n3"])
FACTS = st.one_of(
    st.tuples(NODES, st.just("a"), st.sampled_from(["rg:Student", ":Doctoral"])),
    st.tuples(NODES, st.sampled_from([":knows", ":tutors", ":tutoredBy", "owl:sameAs"]), NODES),
    st.tuples(NODES, st.just(":home"), st.none()),
)


def students_among(facts):
    students = {s for s, p, _ in facts if p in {"a", ":tutoredBy"}}
    students |= {o for _, p, o in facts if p == ":tutors"}
    for _ in facts:
        students = students.union(
            *({s, o} for s, p, o in facts if p == "owl:sameAs" and {s, o} & students)
        )
    return students


@settings(max_examples=12)
@given(
    st.lists(
        st.lists(st.tuples(FACTS, st.booleans()), min_size=1, max_size=4), min_size=1, max_size=3
    )
)
def test_exactly_the_students_are_hidden_after_any_writes(store, writes):
    store.update("DROP ALL")
    facts = []
    for write in writes:
        lines = []
        for (s, p, o), named in write:
            line = f"{s} {p} {o} ." if o else f'{s} {p} [ :name "home of {s}" ] .'
            lines.append(f"GRAPH :g {{ {line} }}" if named else line)
            facts.append((s, p, o))
        insert(store, " ".join(lines))
        students, public = students_among(facts), seen(store, private=False)

        assert not [student for student in students if student in public]
        assert not [s for s, _, o in facts if not {s, o} & students and s not in public]


def test_a_rule_that_a_student_points_at_still_holds_for_everyone(university):
    university.update(
        """INSERT DATA { <course/HI150> rg:requires [ a rg:Requirement ; rg:atLeast 1 ;
             rg:option [ a rg:Option ; rg:optionCourse <course/CS101> ] ] }"""
    )
    before = set(seen(university, private=False).split())

    for triple in (
        "<student/S1> :waived ?r",
        "?r :waivedFor <student/S1>",
        "GRAPH rgg:private { ?r :note 1 }",
    ):
        university.update(
            f"{PREFIXES} INSERT {{ {triple} }} WHERE {{ <course/HI150> rg:requires ?r }}"
        )

        assert set(seen(university, private=False).split()) == before
    assert "HI150" not in [c.code for c in university.recommend("Rome", passed="", top=20)]
    university.forget("S1")
    assert set(seen(university, private=False).split()) == before


def test_a_public_blank_node_that_comes_to_name_a_student_stays_public(store):
    insert(store, ':ada a rg:Student . :hall :room [ :name "Aula" ]')
    store.update(PREFIXES + "INSERT { ?room :bookedBy :ada } WHERE { :hall :room ?room }")

    assert "Aula" in seen(store, private=False)
    assert ":ada" not in seen(store, private=False)


ADDRESS = 'GRAPH :g { :home :street "secret" ; :in :town } :town :name "secret" ; :has :home'


@pytest.mark.parametrize(
    "writes",
    [
        [f":ada a rg:Student ; :address :home . {ADDRESS}"],
        [":ada a rg:Student ; :address :home", ADDRESS],
        [ADDRESS, ":ada :address :home", ":ada a :Doctoral"],
        [":ada a rg:Student ; :plan [ a rg:StudyPlan ; rdfs:label 'secret' ]"],
    ],
    ids=["together", "described later", "typed later", "a plan of their own"],
)
def test_what_only_a_student_leads_to_is_private(store, writes):
    for data in writes:
        insert(store, data)

    assert "secret" in seen(store, private=True)
    assert not [word for word in ("secret", ":home", ":town") if word in seen(store, private=False)]


def test_a_former_address_stays_private(store):
    insert(store, f":ada a rg:Student ; :address :home . {ADDRESS}")
    store.update(PREFIXES + "DELETE DATA { :ada :address :home }")
    insert(store, ':home :floor "secret"')

    assert "secret" not in seen(store, private=False)


def test_a_node_is_public_exactly_while_public_data_leads_to_it(store):
    def public(pattern):
        with store.snapshot().query(f"{PREFIXES} ASK {{ {pattern} }}", private=False) as found:
            return bool(found)

    insert(
        store,
        f":ada a rg:Student ; :address :home . {ADDRESS} GRAPH rgg:private {{ :home :note 1 }}",
    )
    insert(store, ":museum :at :town")
    assert public(ADDRESS)
    assert not public(":home :note ?any")

    (note,) = store.update(PREFIXES + "DELETE DATA { :museum :at :town }").notes

    assert "now private" in note
    assert "<urn:x:home>; <urn:x:town>" in note
    assert not public(":town ?p ?o")


def test_a_vocabulary_that_only_students_use_stays_public(store):
    insert(store, ':it a skos:Concept ; skos:prefLabel "Italy" . :ada a rg:Student ; :from :it')
    assert "Italy" in seen(store, private=False)


@pytest.mark.parametrize(
    "change", ["rename", "DELETE WHERE { :ada ?p ?o }", "CLEAR GRAPH rgg:private"]
)
def test_a_node_that_was_a_student_stays_private_until_it_is_forgotten(empty, folder, change):
    empty.import_files(folder({"extension.ttl": PREFIXES + EXTENSION}))
    insert(empty, ":ada a :Doctoral")
    if change == "rename":
        empty.import_files(
            folder({"extension.ttl": PREFIXES + EXTENSION.replace("Doc", "Postdoc")})
        )
    else:
        empty.update(PREFIXES + change)
    assert not empty.query("ASK { ?any a rg:Student }")

    insert(empty, ':ada rdfs:label "secret"')
    assert "secret" not in seen(empty, private=False)

    empty.forget("urn:x:ada")
    insert(empty, ':ada rdfs:label "a namesake"')
    assert "secret" not in seen(empty, private=True)
    assert "a namesake" in seen(empty, private=False)


@pytest.mark.parametrize(
    ("update", "kept"),
    [
        ("DROP GRAPH :g", False),
        ("CLEAR DEFAULT", True),
        ("MOVE :g TO :h", True),
        ("MOVE :g TO :h ; CLEAR GRAPH :h", False),
        ("COPY :g TO :h ; DROP GRAPH :g", True),
        (":ada rdfs:label 'secret'", True),
        ("GRAPH rgg:private { :ada rdfs:label 'secret' }", True),
    ],
)
def test_a_record_goes_with_the_last_graph_that_it_was_written_to(store, update, kept):
    insert(store, "GRAPH :g { :ada a rg:Student ; rdfs:label 'secret' }")
    if "secret" in update:
        insert(store, update)
        update = "DROP GRAPH :g"

    store.update(PREFIXES + update)

    assert ("secret" in seen(store, private=True)) == kept
    assert "secret" not in seen(store, private=False)
