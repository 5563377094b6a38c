"""The demo with some awkward data added, seen through Flask's client and a real browser."""

import shutil
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

import rageear
from rageear.endpoint import context, create_app

from ..endpoint.servers import ADVISER_TOKEN, TOKEN

HERE = Path(__file__).parent


@pytest.fixture(scope="session")
def campus(demo, tmp_path_factory):
    store = shutil.copytree(demo.versions.root, tmp_path_factory.mktemp("campus") / "store")
    university = rageear.open(store)
    university.import_files(HERE / "awkward.ttl", model=demo.status().model)
    return university


@pytest.fixture(scope="session")
def app(campus):
    app = create_app(campus.versions.root, workers=1)
    yield app
    app.extensions["rageear"].close()


@pytest.fixture
def client(app, monkeypatch):
    monkeypatch.setenv("RAGEEAR_TOKEN", TOKEN)
    monkeypatch.setenv("RAGEEAR_ADVISER_TOKEN", ADVISER_TOKEN)
    client = app.test_client()
    client.environ_base["HTTP_ACCEPT"] = "text/html"
    return client


@pytest.fixture
def sign_in(client):
    return lambda token=ADVISER_TOKEN, **form: client.post(
        "/sign-in", data={"token": token, **form}
    )


@pytest.fixture
def visit(client):
    """The parsed page at an address, which must answer with ``status``."""

    def get(address, status=200, **parameters):
        response = client.get(address, query_string=parameters or None)
        assert (response.status_code, response.mimetype) == (status, "text/html")
        return BeautifulSoup(response.text, "html.parser")

    return get


@pytest.fixture
def no_workers(campus, monkeypatch):
    """Run the pages' jobs here, where a test can patch them."""
    snapshot = rageear.open(campus.versions.root).snapshot()
    for name in ("read", "read_open"):
        monkeypatch.setattr(context, name, lambda job, *args, **kw: job(snapshot, *args, **kw))
