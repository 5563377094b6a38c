"""Real servers, for the endpoint's and the pages' tests."""

import shutil
from contextlib import ExitStack

import pytest

from .servers import running


@pytest.fixture(scope="session")
def server(demo):
    """The demo, with both tokens set. For reading only."""
    with running(demo.versions.root) as server:
        yield server


@pytest.fixture(scope="session")
def writable(demo, tmp_path_factory):
    """A copy of the demo that tests may add to, each under its own names."""
    store = shutil.copytree(demo.versions.root, tmp_path_factory.mktemp("writable") / "store")
    with running(store, workers=1) as server:
        yield server


@pytest.fixture
def serve():
    """``serve(university, max_seconds=1)`` starts a server that ends with the test."""
    with ExitStack() as stack:
        yield lambda university, **settings: stack.enter_context(
            running(university.versions.root, **settings)
        )
