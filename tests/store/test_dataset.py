import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyoxigraph import Literal, NamedNode, Quad, Store

from rageear.store.dataset import EditableDataset
from rageear.vocabulary import DEFAULT, INFERRED, PRIVATE, XSD

THING = NamedNode("urn:thing")
GRAPHS = [DEFAULT, NamedNode("urn:a"), NamedNode("urn:b"), INFERRED, PRIVATE]
QUADS = st.builds(
    lambda value, graph: Quad(THING, THING, Literal(value), graph),
    st.integers(0, 2),
    st.sampled_from(GRAPHS),
)


@given(st.sets(QUADS), st.lists(st.tuples(st.booleans(), st.sets(QUADS, max_size=4))))
def test_it_behaves_as_a_set_of_quads_whose_public_union_has_no_repeats(initial, edits):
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
    assert (dataset.changes.added, dataset.changes.removed) == (
        expected - initial,
        initial - expected,
    )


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
    dataset = EditableDataset(Store(tmp_path))
    dataset.add([Quad(THING, THING, held)])

    assert not dataset.has(THING, THING, other)
    dataset.add([Quad(THING, THING, other)])

    assert set(dataset.objects(THING, THING)) == {held, other}
