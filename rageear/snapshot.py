"""One version, opened for reading. Nothing that it returns ever changes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial, wraps
from typing import TYPE_CHECKING, Any, cast

from rageear.functions import Functions
from rageear.querying import execute
from rageear.querying.execute import GraphChoice, Results
from rageear.store import graph_files
from rageear.store.dataset import Dataset, FrozenDataset, Row, VisitorsDataset
from rageear.store.versions import GO_BACK, DamagedVersion, Manifest, Version

if TYPE_CHECKING:
    from rageear.encoding.encoder import Encoder
    from rageear.retrieval.index import Index, Scope
    from rageear.retrieval.matches import Matches
    from rageear.retrieval.search import Search
    from rageear.schema import Schema


class Snapshot:
    """The graph, index and model of a version, each opened when first needed."""

    def __init__(self, version: Version) -> None:
        self.version = version
        self.manifest = version.manifest
        self.derived: dict[object, Any] = {}
        """The results of the functions that are marked :func:`per_version`."""
        self._last_matches: Matches | None = None

    @cached_property
    def dataset(self) -> Dataset:
        try:
            dataset = FrozenDataset(graph_files.open_published(self.version.folder / "graph"))
        except (OSError, RuntimeError) as error:
            raise damaged_graph(self.version, error) from error
        self.version.keep_for(dataset)  # Oxigraph opens files as it needs them
        return dataset

    @cached_property
    def index(self) -> Index:
        from rageear.retrieval.index import Index

        return Index(self.version.folder / "index")

    @cached_property
    def schema(self) -> Schema:
        from rageear.schema import Schema

        return Schema.load(self.version.folder)

    def for_visitors(self) -> Snapshot:
        """The version without the words and videos that are for members."""
        return _VisitorsSnapshot(self) if self.dataset.has_members_text else self

    def encoder(self) -> Encoder:
        return _encoder(self.manifest)

    def search(self, question: str, scope: Scope | None = None, **options: Any) -> Search:
        """The work on the last question is reused, as one request may search more than once."""
        from rageear.retrieval.search import Search, matches_for

        last = self._last_matches
        if last is None or last.asked.text != question.strip():
            index, encoder = (
                self.index.with_directory(self.dataset),
                partial(_encoder, self.manifest),
            )
            last = self._last_matches = matches_for(question, index, encoder)
        return Search(last, scope, **options)

    @contextmanager
    def query(
        self,
        text: str,
        *,
        private: bool,
        base_iri: str | None = None,
        graphs: GraphChoice | None = None,
    ) -> Iterator[Results]:
        """Check a caller's query and lend its lazy results. ``graphs`` overrides its ``FROM``."""
        base_iri = base_iri or self.manifest.base_iri
        text, asked = execute.checked(text, base_iri)
        with execute.evaluate(
            self.dataset,
            Functions(self),
            text,
            private=private,
            base_iri=base_iri,
            graphs=graphs or asked,
        ) as results:
            yield results

    def select(
        self, text: str, *, private: bool = False, functions: Functions | None = None
    ) -> list[Row]:
        """The rows of one of the product's own queries."""
        functions = functions or Functions(self)
        with execute.evaluate(self.dataset, functions, text, private=private) as results:
            return list(cast(Iterator[Row], results))


class _VisitorsSnapshot(Snapshot):
    """It shares the index, and nothing that is derived from the graph."""

    def __init__(self, whole: Snapshot) -> None:
        super().__init__(whole.version)
        self._whole = whole
        self.dataset = VisitorsDataset(whole.dataset.store)

    @cached_property
    def index(self) -> Index:
        return self._whole.index


def per_version[T](compute: Callable[[Snapshot], T]) -> Callable[[Snapshot], T]:
    """Keep a function's result for as long as its version is open. All callers share it.

    The result must not refer to the snapshot, or the version would stay locked after its last use.
    """

    @wraps(compute)
    def kept(snapshot: Snapshot) -> T:
        if compute not in snapshot.derived:
            snapshot.derived[compute] = compute(snapshot)
        return cast(T, snapshot.derived[compute])

    return kept


def damaged_graph(version: Version, cause: object) -> DamagedVersion:
    return DamagedVersion(f"The graph in {version.folder} is damaged ({cause}). {GO_BACK}")


def _encoder(manifest: Manifest) -> Encoder:
    from rageear.encoding.encoder import encoder_of

    return encoder_of(manifest.model, manifest.revision, manifest.fingerprint)
