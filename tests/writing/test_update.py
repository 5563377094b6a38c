"""SPARQL Update, with Oxigraph's own as the oracle wherever the two are meant to agree."""

import random
from contextlib import suppress

import pytest
from pyoxigraph import CanonicalizationAlgorithm, Dataset, Store

import rageear
from rageear.errors import AccessError, InputError, InvalidData, QueryError
from rageear.writing.update import run_update

from ..mock_host import mock_host

PROLOGUE = "PREFIX : <urn:x:> "
# Each graph has its own objects, since our default graph reads and deletes as the union.
START = """INSERT DATA { :a :d 1, 2 ; :link :b . :b :d 2.0, "two"@en . _:n :d :a .
    GRAPH :g { :a :p 10, 20 . :b :p [ :p 30 ] } GRAPH :h { :a :q 40 . :c :q :g } }"""
UPDATES = [
    "",
    "INSERT DATA { :s :d 'a;b' ; :d '}' . GRAPH :new { :s :p (1 2) } } ;",
    "INSERT DATA { _:x :d _:x . GRAPH :g { _:x :p 1 } }",
    "DELETE DATA { :a :d 1 . :a :d 99 . GRAPH :g { :a :p 10, 40 } GRAPH :none { :a :q 40 } }",
    "DELETE DATA { :b :d 2.00 }",
    "DELETE WHERE { ?s :d ?o }",
    "DELETE WHERE { GRAPH ?g { :a ?p ?o } }",
    "DELETE WHERE { :a :link ?b . GRAPH :g { ?b :p ?o } }",
    "DELETE { ?s :d ?o } INSERT { ?s :d ?n } WHERE { ?s :d ?o BIND(?o + 1 AS ?n) }",
    "DELETE { ?s :d ?o } INSERT { ?s :d ?o } WHERE { ?s :d ?o }",
    "INSERT { ?s :e [ :e ?o ] } WHERE { ?s :d ?o }",
    "INSERT { ?o :e ?s . ?s ?o 1 . GRAPH ?o { ?s :e 5 } } WHERE { ?s :d ?o }",
    "INSERT { ?s :e ?none . ?s :e $l } WHERE { ?s :d [] OPTIONAL { ?s :link ?l } }",
    "INSERT { :a :e ?n } WHERE { SELECT (COUNT(*) AS ?n) { ?s :d ?o } }",
    "INSERT { :a :e [] } WHERE { VALUES ?x { 1 1 } }",
    "INSERT { :a :e '?s' } WHERE { }",
    "INSERT { GRAPH ?g { :c :p 50 } } WHERE { GRAPH :h { :c :q ?g } }",
    "WITH :g DELETE { ?s :p ?o } INSERT { ?s :r ?o } WHERE { ?s :p ?o FILTER(?o > 10) }",
    "WITH :g INSERT { ?s :r ?o } WHERE { GRAPH :h { ?s :q ?o } }",
    "WITH :g INSERT { ?s :r ?o } USING :h WHERE { ?s ?p ?o }",
    "INSERT { ?s :e ?o } USING :g USING :h WHERE { ?s ?p ?o }",
    "INSERT { ?g :e ?o } USING NAMED :h WHERE { GRAPH ?g { ?s ?p ?o } }",
    "INSERT DATA { :z :d 7 } ; INSERT { ?s :e ?o } WHERE { ?s :d ?o } ; DELETE DATA { :z :d 7 }",
    "insert{?s<urn:x:e>?o}where{?s<urn:x:d>?o}# ; DROP ALL",
    *(f"{verb} {what}" for verb in ("CLEAR", "DROP") for what in ("DEFAULT", "NAMED", "ALL")),
    *(f"{verb} GRAPH :g" for verb in ("CLEAR", "DROP", "CREATE SILENT")),
    *(f"{verb} GRAPH :none" for verb in ("CLEAR SILENT", "DROP SILENT", "CREATE")),
    *(
        f"{verb} {way}"
        for verb in ("ADD", "COPY", "MOVE")
        for way in (":g TO :h", "GRAPH :g TO DEFAULT", "DEFAULT TO GRAPH :new", ":g TO :g")
    ),
]


class Enough(Exception):
    """Ends a write before it is published."""


def canonical(quads):
    dataset = Dataset(quads)
    dataset.canonicalize(CanonicalizationAlgorithm.UNSTABLE)
    return set(dataset)


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    university = rageear.open(tmp_path_factory.mktemp("updates") / "store")
    university.update(PROLOGUE + START)
    return university


def ours(university, update):
    quads = []

    def edit(draft):
        run_update(draft, PROLOGUE + update)
        quads.extend(draft.dataset.asserted())
        raise Enough

    with suppress(Enough):
        university.write("try", edit)
    return canonical(quads)


def oxigraphs(update):
    store = Store()
    store.update(PROLOGUE + START)
    store.update(PROLOGUE + update)
    return canonical(store)


@pytest.mark.parametrize("update", UPDATES)
def test_an_update_does_what_oxigraphs_own_does(started, update):
    assert ours(started, update) == oxigraphs(update)


@pytest.mark.parametrize("seed", range(10))
def test_so_does_a_random_series_of_them(started, seed):
    chance = random.Random(seed)

    def operation():
        graph, other = chance.sample([":g", ":h", ":i"], 2)
        s, t = chance.choices([":a", ":b", ":c"], k=2)
        return chance.choice(
            [
                f"INSERT DATA {{ GRAPH {graph} {{ {s} :p {t} }} }}",
                f"DELETE DATA {{ GRAPH {graph} {{ {s} :p {t} }} }}",
                f"DELETE WHERE {{ GRAPH {graph} {{ {s} ?p ?o }} }}",
                f"WITH {graph} DELETE {{ ?s :p ?o }} INSERT {{ ?o :p ?s }} WHERE {{ ?s :p ?o }}",
                f"INSERT {{ GRAPH {graph} {{ ?s :p {t} }} }} USING {other} WHERE {{ ?s ?p ?o }}",
                f"ADD SILENT {graph} TO {other}",
            ]
        )

    update = " ; ".join(operation() for _ in range(12))
    assert ours(started, update) == oxigraphs(update)


@pytest.mark.parametrize(
    "update",
    [
        "CREATE GRAPH :g",
        "DROP GRAPH :none",
        "INSERT DATA { ?s :d 1 }",
        "DELETE DATA { [] :d 1 }",
        "DELETE { [] :d ?o } WHERE { ?s :d ?o }",
        "INSERT DATA { :a :d 1 } ; ; CLEAR ALL",
        "INSERT DATA { :a :d 1",
        "INSERT",
        "WITH :g",
        "SELECT * {}",
    ],
)
def test_what_oxigraph_refuses_is_refused(started, update):
    with pytest.raises((SyntaxError, RuntimeError)):
        oxigraphs(update)
    with pytest.raises(InputError):
        ours(started, update)


@pytest.mark.parametrize(
    "update",
    [
        "CLEARALL",
        "INSERTDATA { :a :d 5 }",
        "INSERT { ?s :e ?o } USING:g WHERE { ?s ?p ?o }",
        "WITH :g DELETE { ?s :p ?o } INSERT { ?s :e ?o } USINGNAMED :g WHERE { ?s ?p ?o }",
    ],
)
def test_glued_keywords_are_refused_and_not_misread(started, update):
    with pytest.raises(QueryError, match="spaces"):
        ours(started, update)


def test_a_syntax_error_names_the_callers_line(started):
    with pytest.raises(QueryError, match="just before 4:20"):
        started.update("PREFIX a: <a:> # one\nPREFIX b: <b:>\nCLEAR ALL ;\nINSERT DATA { b:a ! }")


def test_each_operation_may_bring_declarations_which_oxigraph_cannot_read(started):
    update = "BASE <a:/> INSERT DATA { <s> :d 1 } ; PREFIX : <b:> BASE <c/> INSERT DATA {<s> :d 1}"
    assert ours(started, update) == oxigraphs("INSERT DATA { <a:/s> :d 1 . <a:/c/s> <b:d> 1 }")


def test_prefixes_repeated_for_each_operation_do_not_add_up(started, monkeypatch):
    monkeypatch.setenv("RAGEEAR_MAX_SPARQL_TOKENS", "50")
    update = " ; ".join(f"{PROLOGUE} INSERT DATA {{ :a :e {n} }}" for n in range(30))
    assert started.update(update, dry_run=True).added == 30


@pytest.mark.parametrize("names", [1, 2, 2_000], ids=["redeclared", "alternating", "all different"])
def test_thousands_of_operations_each_get_the_prefix_in_force(started, names):
    update = ";".join(
        f"PREFIX p{n % names}: <urn:{n % 3}:>\nINSERT DATA {{ p{n % names}:s <urn:n> {n} }}"
        for n in range(2_000)
    )
    assert ours(started, update) == oxigraphs(
        "INSERT DATA {" + "".join(f"<urn:{n % 3}:s> <urn:n> {n} ." for n in range(2_000)) + "}"
    )


def test_a_prefix_keeps_the_base_that_it_was_declared_under_even_when_glued(started):
    update = """BASE <a:/one/> PREFIX rg: <p/> BASE <../two/> CLEAR SILENT GRAPH <none> ;
                INSERT DATA { <s> arg:C }"""
    assert ours(started, update) == oxigraphs("INSERT DATA { <a:/two/s> a <a:/one/p/C> }")


def test_a_long_prologue_is_no_syntax_error(started):
    prologue = "".join(f"PREFIX p{n}: <urn:{n}:> " for n in range(1_100))
    update = f"{prologue} INSERT DATA {{ {' '.join(f'p{n}:s :d 1 .' for n in range(1_100))} }}"
    assert ours(started, update) == oxigraphs(update)


def test_a_malformed_declaration_is_refused_with_its_line_although_nothing_uses_it(started):
    with pytest.raises(QueryError, match=r"not valid SPARQL.* 3:"):
        started.update("CLEAR ALL ;\n\nPREFIX a <a:> CLEAR ALL")


def test_where_sees_the_union_and_delete_reaches_the_graph_that_holds_the_triple(started):
    update = "DELETE { :a :p ?o } INSERT { :a :e ?o } WHERE { :a :p ?o }"
    same = "DELETE DATA { GRAPH :g { :a :p 10, 20 } } ; INSERT DATA { :a :e 10, 20 }"
    assert ours(started, update) == oxigraphs(same)


def test_deleting_an_inference_is_refused_with_its_graph(university):
    with pytest.raises(InvalidData, match="graph/inferred"):
        university.update("DELETE DATA { <course/CS101> a schema:Course }")


def test_a_failing_operation_undoes_those_before_it(started):
    with pytest.raises(InputError, match="no graph"):
        started.update(PROLOGUE + "CLEAR ALL ; DROP GRAPH :none")
    assert started.query(PROLOGUE + "ASK { :a :d 1 }")


def test_clear_all_leaves_the_ontology_and_managed_graphs_cannot_be_written(university):
    with pytest.raises(InputError, match="managed"):
        university.update("DROP GRAPH rgg:ontology")
    university.update("CLEAR ALL")
    assert not university.query("ASK { ?thing rg:code|rg:studentId ?key }")
    assert university.query("ASK { rg:Course a owl:Class }")


def test_load_fetches_only_from_an_allowed_host_also_after_a_redirect(started, monkeypatch):
    with mock_host() as mock, mock_host() as other:
        for update in ("LOAD <URL>", "LOAD SILENT <URL>", "LOAD<URL>INTO GRAPH :g"):
            with pytest.raises(AccessError):
                ours(started, update.replace("URL", mock.url))
        assert mock.fetched == []
        monkeypatch.setenv("RAGEEAR_ALLOWED_HOSTS", mock.host)
        loaded = "INSERT DATA { GRAPH :g { <urn:far> <urn:says> 'from the mock' } }"
        assert ours(started, f"LOAD <{mock.url}/data> INTO GRAPH :g") == oxigraphs(loaded)
        with pytest.raises(InputError, match="could not be loaded"):
            ours(started, f"LOAD <{mock.url}/moved?{other.url}/data>")
    assert other.fetched == []
