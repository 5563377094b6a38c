"""Transitive properties cost what their inferences cost, or are refused."""

import pytest

from rageear.errors import LimitError
from rageear.rdf.vocabulary import INFERRED
from rageear.reasoning import infer
from rageear.store.editing import EditableDataset

from ..graphs import Workbench, extended, quads

TRANSITIVE = ":p a owl:TransitiveProperty ."
KINDS = {
    "equivalent": ("", "rg:equivalentTo"),
    "transitive": (TRANSITIVE, ":p"),
    "with an inverse": (f"{TRANSITIVE} :q owl:inverseOf :p ; a owl:TransitiveProperty .", ":q"),
    "through a subproperty": (f"{TRANSITIVE} :q rdfs:subPropertyOf :p .", ":q"),
    "a chain axiom": (":p owl:propertyChainAxiom (:p :p) .", ":p"),
    "the same": ("", "owl:sameAs"),
}


def chain(link, length):
    return quads("".join(f":n{n} {link} :n{n + 1} ." for n in range(length - 1)))


@pytest.fixture
def reads(monkeypatch):
    """Every triple that a match takes from the store."""
    taken, match = [], EditableDataset.match

    def counting(*arguments, **options):
        for quad in match(*arguments, **options):
            taken.append(quad)
            yield quad

    monkeypatch.setattr(EditableDataset, "match", counting)
    return taken


@pytest.mark.parametrize("kind", KINDS)
def test_linking_and_unlinking_read_in_proportion_to_what_is_inferred(kind, reads):
    axioms, link = KINDS[kind]
    bench, links = Workbench(extended(axioms)), chain(link, 70)
    reads.clear()
    bench.write(links)
    whole, linking = bench.graph(INFERRED), len(reads)
    bench.write(remove=[links[34]])
    halves, unlinking = bench.graph(INFERRED), len(reads) - linking

    assert len(whole) >= 69 * 68 / 2
    assert max(linking, unlinking) < 30 * len(whole)
    afresh = Workbench(bench.schema)
    afresh.write(links[:34] + links[35:])
    assert halves == afresh.graph(INFERRED) < whole


@pytest.mark.parametrize("kind", KINDS)
def test_too_long_a_chain_is_refused_before_its_inferences_are_stored(kind, monkeypatch):
    monkeypatch.setenv("RAGEEAR_MAX_CHAIN_TRIPLES", "100")
    axioms, link = KINDS[kind]
    bench = Workbench(extended(axioms))
    with pytest.raises(LimitError, match=r"is transitive.*RAGEEAR_MAX_CHAIN_TRIPLES"):
        bench.write(chain(link, 120))
    assert len(bench.graph(INFERRED)) < 120


def test_a_wide_hierarchy_is_within_any_limit(monkeypatch):
    monkeypatch.setenv("RAGEEAR_MAX_CHAIN_TRIPLES", "0")
    bench = Workbench(extended(TRANSITIVE))
    bench.write(
        quads("".join(f":leaf{n} :p :branch ." for n in range(500)) + ":branch :p :trunk .")
    )
    bench.write(quads(":trunk :p :root ."))
    assert len(bench.graph(INFERRED)) == 2 * 500 + 1


def test_a_chain_from_before_the_limit_can_be_reasoned_over_and_cut(monkeypatch):
    bench, links = Workbench(extended()), chain("rg:equivalentTo", 70)
    bench.write(links)
    monkeypatch.setenv("RAGEEAR_MAX_CHAIN_TRIPLES", "0")
    infer(bench.dataset, bench.schema, None)
    bench.write(remove=links[:1])
    assert len(bench.graph(INFERRED)) == 69 * 69 - 68


def test_an_import_with_too_long_a_chain_changes_nothing(university, folder, monkeypatch):
    monkeypatch.setenv("RAGEEAR_MAX_CHAIN_TRIPLES", "100")
    rows = "".join(f"Q{n},Course {n},Q{(n + 1) % 60}\n" for n in range(60))
    with pytest.raises(LimitError, match="rg:equivalentTo is transitive"):
        university.import_files(folder({"courses.csv": f"code,title,equivalent\n{rows}"}))
    assert university.status().number == 1
