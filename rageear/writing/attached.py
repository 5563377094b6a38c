"""Keep private the nodes that only student records lead to, such as a student's address.

Such a node is *attached*. It stays so when its student no longer points at it, and is public
again, in the graphs that it was written to, as soon as public data leads to it.
"""

from collections import defaultdict
from typing import Any

from pyoxigraph import BlankNode, NamedNode, Quad

from rageear.rdf.triples import closure
from rageear.rdf.vocabulary import (
    ONTOLOGY,
    PRIVATE,
    PRIVATE_GRAPHS,
    RDF,
    SHAPES,
    Node,
)
from rageear.store.dataset import in_graph
from rageear.store.editing import Changes
from rageear.store.private_nodes import ATTACHED, STUDENT
from rageear.writing.privacy import Privacy, mentions


class Attachments:
    def __init__(self, privacy: Privacy) -> None:
        self._privacy = privacy
        self._dataset = privacy.dataset
        self._role = privacy.nodes.role

    def follow(self, changes: Changes) -> set[Node]:
        """Bring the nodes that ``changes`` can reach up to date. Return the newly attached."""
        nodes, dataset = self._privacy.nodes, self._dataset
        if not nodes.any and not any(dataset.graph(PRIVATE)):
            return set()
        nodes.remember_owners(filter(self._was_owning, changes.removed))
        blanks = {node for quad in changes.removed for node in quad if isinstance(node, BlankNode)}
        nodes.release(b for b in blanks if self._role(b) and not mentions(dataset, b, private=True))

        leads_to = self._region(self._seeds(changes))
        attached = self._attached(leads_to)
        new = {node for node in attached if not self._role(node)}
        nodes.set_role(new, ATTACHED)
        asserted = (quad for node in attached for quad in dataset.asserted(node))
        self._privacy.withhold({quad for quad in asserted if quad.graph_name != PRIVATE})
        self._publish([node for node in leads_to.keys() - attached if self._role(node)])
        return new

    def _seeds(self, changes: Changes) -> set[Any]:
        """The nodes that may have gained or lost a reason to be private."""
        seeds: set[Any] = {quad.object for quad in changes.removed}
        seeds.update(quad.subject for quad in changes.removed if quad.predicate == RDF.type)
        mentioned: set[object] = set()
        for quad in changes.added:
            if quad.predicate != RDF.type:
                seeds.add(quad.object)
            if quad.graph_name not in PRIVATE_GRAPHS:
                mentioned.update(quad)
            elif quad.predicate == RDF.type:
                mentioned.add(quad.subject)
        return seeds.union(node for node in mentioned if self._role(node) == ATTACHED)

    def _region(self, seeds: set[Any]) -> dict[Node, list[Any]]:
        """What each node from ``seeds`` onwards leads to, up to the catalogue and the students."""
        leads_to: dict[Node, list[Any]] = {}
        seen = set()
        while seeds:
            node = seeds.pop()
            if not isinstance(node, Node) or node in seen or self._privacy.nodes.is_secret(node):
                continue
            seen.add(node)
            if self._role(node) or not self._privacy.is_catalogue(node):
                own = self._dataset.asserted(node)
                leads_to[node] = [quad.object for quad in own if quad.predicate != RDF.type]
                seeds.update(leads_to[node])
        return leads_to

    def _attached(self, leads_to: dict[Node, list[Any]]) -> set[Node]:
        """Those of the region that private data reaches, and public data does not."""
        starts = set(filter(self._is_reached, leads_to))
        reached = closure(starts, lambda node: leads_to.keys() & leads_to[node])
        fixed = set(filter(self._is_fixed, reached))
        publishes: defaultdict[Any, list[Node]] = defaultdict(list)
        for node in reached:
            for link in filter(self._is_meant_to_be_public, self._dataset.asserted(value=node)):
                publishes[link.subject].append(node)
        outside = {node for node in publishes if node in leads_to or not self._role(node)}
        # What is reached only by way of a public node is public, and so is what that leads to.
        while public := reached & closure(fixed | (outside - reached), publishes.__getitem__):
            left = reached - public
            reached = closure(starts & left, lambda node: left.intersection(leads_to[node]))  # noqa: B023
        return reached

    def _is_fixed(self, node: Node) -> bool:
        """Whether it is public even if nothing leads to it."""
        dataset = self._dataset
        return (
            self._privacy.is_catalogue(node)
            or any(dataset.lookup(node, None, None, [ONTOLOGY, SHAPES]))
            or any(dataset.lookup(None, None, node, [ONTOLOGY, SHAPES]))
            or dataset.store.contains_named_graph(node)
            or (isinstance(node, NamedNode) and dataset.has(predicate=node))
        )

    def _is_reached(self, node: Node) -> bool:
        links = self._dataset.lookup(None, None, node, [*PRIVATE_GRAPHS])
        return bool(self._role(node)) or any(map(self._attaches, links))

    def _attaches(self, link: Any) -> bool:
        """A steward's private note on a course takes its blank nodes along, but no named ones."""
        if link.graph_name == PRIVATE:
            is_record = bool(self._role(link.subject)) and link.predicate != RDF.type
            return is_record or isinstance(link.object, BlankNode)
        # Of inferences, only the inverse of a stated triple counts: a chain may lead anywhere.
        stated = self._dataset.asserted(link.object, None, link.subject)
        return self._privacy.nodes.is_secret(link.subject) and any(stated)

    def _is_meant_to_be_public(self, link: Quad) -> bool:
        if self._privacy.nodes.is_secret(link.subject) or self._privacy.nodes.is_secret(
            link.predicate
        ):
            return False
        return link.graph_name != PRIVATE or bool(self._privacy.homes.of(link) - {PRIVATE})

    def _was_owning(self, link: Quad) -> bool:
        if link.graph_name != PRIVATE or self._role(link.object) in (None, STUDENT):
            return False
        return bool(self._role(link.subject))

    def _publish(self, nodes: list[Node]) -> None:
        privacy, dataset = self._privacy, self._dataset
        privacy.nodes.release(nodes)
        for quad in [
            quad for node in nodes for quad in dataset.lookup(node, None, None, [PRIVATE])
        ]:
            homes = privacy.homes.of(quad)
            if homes and not any(map(privacy.nodes.is_secret, quad)):
                privacy.homes.clear([quad])
                dataset.remove([] if PRIVATE in homes else [quad])
                dataset.add(in_graph(quad, graph) for graph in homes)
