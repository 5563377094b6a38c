"""The rgf: functions, through SPARQL on the demo."""

import pytest

from rageear.errors import LimitError, QueryError, StoreError
from rageear.rdf.vocabulary import RDF
from rageear.retrieval.search import Search

QUESTION = '"how do computers learn from examples?"'


def values(rows, *names):
    return [tuple(row[name] and row[name].value for name in names) for row in rows]


def test_the_short_form_ranks_all_courses(demo):
    rows = demo.query(f"""
        SELECT ?title ?score WHERE {{
          ?course a rg:Course ; rdfs:label ?title .
          BIND(rgf:score({QUESTION}, ?course) AS ?score)
          FILTER(?score > 0)
        }} ORDER BY DESC(?score) LIMIT 5""")

    assert len(rows) == 5
    assert rows[0]["title"].value == "Machine Learning"


def scoped(pattern, options=""):
    return f"""
        SELECT * WHERE {{
          {{ SELECT (rgf:search({QUESTION}, rgf:among(?c) {options}) AS ?search)
             WHERE {{ {pattern} }} }}
          ?course a rg:Course ; rg:credits ?credits ; rg:code ?code .
          BIND(rgf:score(?search, ?course) AS ?score)
          BIND(rgf:rank(?search, ?course) AS ?rank)
          BIND(rgf:globalEvidence(?search, ?course) AS ?ge)
          BIND(rgf:rankedEvidence(?search, ?course) AS ?re)
          BIND(rgf:lessonCoverage(?search, ?course) AS ?lc)
          FILTER(BOUND(?score))
        }} ORDER BY DESC(?score)"""


def test_the_scope_is_set_before_retrieval(demo):
    rows = demo.query(scoped("?c rg:credits ?n FILTER(?n <= 5)", ', "chunks", 4'))

    assert {row["code"].value for row in rows} <= {"ST125", "HI150", "PH340"}
    assert sum(float(row["ge"].value) for row in rows) == pytest.approx(1)


def test_an_empty_scope_gives_nothing(demo):
    for method in ("ragear", "sump", "metadata"):
        assert demo.query(scoped("?c rg:credits 999", f', "method", "{method}"')) == []


def test_the_score_is_the_product_of_the_factors_and_ranks_follow_it(demo):
    rows = demo.query(scoped("?c a rg:Course"))

    assert [int(rank) for (rank,) in values(rows, "rank")] == list(range(1, 18))
    for score, ge, re, lc in values(rows, "score", "ge", "re", "lc"):
        assert float(score) == pytest.approx(float(ge) * float(re) * float(lc))


def test_sump_is_global_evidence_alone(demo):
    rows = demo.query(scoped("?c a rg:Course", ', "method", "sump", "chunks", 20'))

    assert 1 < len(rows) < 17
    assert values(rows, "score") == values(rows, "ge")


def test_smoothing_is_an_option(demo):
    (row,) = demo.query(scoped("?c a rg:Course", ', "chunks", 1, "smoothing", 9'))

    assert row["code"].value == "AI301"
    assert float(row["lc"].value) == pytest.approx(1 / 10 / 5)


def test_the_nth_best_ends_in_nil(demo):
    rows = demo.query(f"""
        SELECT * WHERE {{
          BIND(rgf:search({QUESTION}, "chunks", 2) AS ?search)
          VALUES ?n {{ 1 2 3 }}
          BIND(rgf:chunk(?search, ?n) AS ?chunk)
          BIND(rgf:course(?search, ?n) AS ?course)
          BIND(rgf:evidence(?search, rgf:course(?search, 1), ?n) AS ?evidence)
          BIND(rgf:similarity(?search, ?chunk) AS ?similarity)
        }} ORDER BY ?n""")

    first, second, third = rows
    assert first["chunk"] == first["evidence"]
    assert float(first["similarity"].value) >= float(second["similarity"].value)
    assert [third[name] for name in ("chunk", "course", "evidence")] == [RDF.nil] * 3
    assert third["similarity"] is None


def test_similarity_is_known_for_chunks_that_were_not_retrieved(demo):
    (row,) = demo.query(f"""
        SELECT (COUNT(?similarity) AS ?known) (COUNT(*) AS ?all) WHERE {{
          ?chunk a rg:Chunk
          BIND(rgf:similarity(rgf:search({QUESTION}, "chunks", 1), ?chunk) AS ?similarity)
        }}""")

    assert int(row["known"].value) == int(row["all"].value) > 100


def test_a_search_runs_once_in_a_query(demo, monkeypatch):
    made = []
    original = Search.__init__
    monkeypatch.setattr(
        Search, "__init__", lambda *given, **named: made.append(1) or original(*given, **named)
    )

    rows = demo.query(f"SELECT (rgf:score({QUESTION}, ?c) AS ?s) WHERE {{ ?c a rg:Course }}")

    assert (len(rows), len(made)) == (17, 1)


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("rgf:score(42, ?course)", "must be a string"),
        ('rgf:score("x")', r"called as rgf:score\(search, \?course\)"),
        ('rgf:score("x", "CS101")', "needs the IRI of a course"),
        ('rgf:score("x", ?cuorse)', "nothing binds"),
        ('rgf:score("  ", ?course)', "empty"),
        ('rgf:scroe("x", ?course)', "scroe"),
        ('rgf:course("x", 0)', "1 or more"),
        ('rgf:course("x", 1.5)', "whole number"),
        ('rgf:search("x", "method")', "pairs"),
        ('rgf:search("x", "methd", "sump")', 'Did you mean "method"'),
        ('rgf:search("x", "method", "bm25")', 'no method "bm25"'),
        ('rgf:search("x", "smoothing", -1)', "0 or more"),
        ('rgf:search("x", ?course)', "rgf:among"),
    ],
)
def test_a_misused_function_fails_the_query(demo, expression, message):
    with pytest.raises(QueryError, match=message):
        demo.query(f"ASK {{ ?course a rg:Course FILTER({expression} = 0) }}")


@pytest.mark.parametrize("pattern", ["?x rg:code ?c", "?x a rg:Course OPTIONAL { ?x rg:x ?c }"])
def test_a_scope_of_other_things_fails_the_query(demo, pattern):
    with pytest.raises(QueryError, match="rgf:among"):
        demo.query(scoped(pattern))


def test_a_failure_inside_a_function_is_not_swallowed(university):
    (university.snapshot().version.folder / "index" / "layout.json").unlink()

    with pytest.raises(StoreError, match="damaged"):
        university.query(scoped("?c a rg:Course"))


def test_searches_in_one_query_are_limited(demo):
    with pytest.raises(LimitError, match="RAGEEAR_MAX_SEARCHES"):
        demo.query("SELECT (rgf:search(?text) AS ?s) WHERE { ?c rg:text ?text }")
