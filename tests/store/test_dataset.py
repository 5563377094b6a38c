from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyoxigraph import Literal, NamedNode, Quad, Store

from rageear.rdf.vocabulary import DEFAULT, INFERRED, PRIVATE, XSD
from rageear.store.editing import Changes, EditableDataset

THING = NamedNode("urn:thing")
GRAPHS = [DEFAULT, NamedNode("urn:a"), NamedNode("urn:b"), INFERRED, PRIVATE]
QUADS = st.builds(
    lambda value, graph: Quad(THING, THING, Literal(value), graph),
    st.integers(0, 2),
    st.sampled_from(GRAPHS),
)


EDITS = st.lists(st.tuples(st.booleans(), st.sets(QUADS, max_size=4)))


@given(st.sets(QUADS), EDITS, st.sampled_from([0, 6, 200]))
def test_it_behaves_as_a_set_of_quads_whose_public_union_has_no_repeats(
    monkeypatch, initial, edits, at_hand
):
    monkeypatch.setattr("rageear.store.editing._MOST_AT_HAND", at_hand)
    store = Store()
    EditableDataset(store).add(initial)
    dataset, expected = EditableDataset(store), set(initial)

    for present, quads in edits:
        (dataset.add if present else dataset.remove)(quads)
        expected = expected | quads if present else expected - quads

    assert {quad for graph in GRAPHS for quad in dataset.graph(graph)} == expected
    assert set(dataset.asserted()) == {quad for quad in expected if quad.graph_name != INFERRED}
    assert sorted(row[0].value for row in dataset.select("SELECT ?o { ?s ?p ?o }")) == sorted(
        {quad.object.value for quad in expected if quad.graph_name != PRIVATE}
    )
    assert dataset.changes == Changes(added=expected - initial, removed=initial - expected)
    assert set(dataset.lookup(THING, None, None, None)) == set(store)
    for value, graph in product(map(Literal, range(3)), GRAPHS):
        quad = Quad(THING, THING, value, graph)
        assert dataset.holds(*quad) == (quad in store)


def test_its_size_is_that_of_the_union():
    dataset = EditableDataset(Store())
    dataset.add(Quad(THING, THING, Literal(n), graph) for n, graph in enumerate(GRAPHS))

    assert (dataset.is_larger_than(4), dataset.is_larger_than(5)) == (True, False)


def test_changes_are_recorded_as_oxigraph_normalises_them():
    dataset = EditableDataset(Store())

    dataset.add([Quad(THING, THING, Literal("6.0", datatype=XSD.decimal))])
    assert dataset.changes.added == set(dataset.store)

    dataset.remove([Quad(THING, THING, Literal("6.00", datatype=XSD.decimal))])
    assert not dataset.changes


@pytest.mark.parametrize(("held", "other"), [(300, 255), (7.5, -1)])
def test_a_number_whose_key_ends_in_ff_is_not_taken_for_its_neighbour(tmp_path, held, other):
    held, other = (
        Literal(str(n), datatype=XSD.decimal if n % 1 else XSD.integer) for n in (held, other)
    )
    (store := Store(tmp_path)).add(Quad(THING, THING, held))
    dataset = EditableDataset(store)

    assert not dataset.has(THING, THING, other)
    dataset.add([Quad(THING, THING, other)])

    assert set(dataset.objects(THING, THING)) == {held, other}
