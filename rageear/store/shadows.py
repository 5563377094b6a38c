"""Where a triple lies that only members may see: in the *shadow* of each graph that would hold it.

It belongs to the same graphs as before, so the write path treats it like any other.
"""

from pyoxigraph import BlankNode, NamedNode

from rageear.rdf.vocabulary import DEFAULT, MEMBERS, PRIVATE_GRAPHS, Graph

_SHADOWS = f"{MEMBERS.value}/"


def is_shadow(graph: object) -> bool:
    return isinstance(graph, NamedNode) and f"{graph.value}/".startswith(_SHADOWS)


def shadow(graph: Graph) -> Graph:
    """Student records have none, since all who see them are members."""
    if graph in PRIVATE_GRAPHS or is_shadow(graph):
        return graph
    if isinstance(graph, BlankNode):
        return NamedNode(f"{_SHADOWS}_:{graph.value}")
    return NamedNode(_SHADOWS + graph.value) if isinstance(graph, NamedNode) else MEMBERS


def original(graph: Graph) -> Graph:
    """The inverse of :func:`shadow`."""
    if not (isinstance(graph, NamedNode) and is_shadow(graph)):
        return graph
    if graph == MEMBERS:
        return DEFAULT
    name = graph.value.removeprefix(_SHADOWS)
    return BlankNode(name[2:]) if name.startswith("_:") else NamedNode(name)
