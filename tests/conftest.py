"""Fixtures for all tests. Stores are real, and so is the model."""

import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

import rageear
from rageear.cli import main

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder beside the checkout that holds the real corpus and the W3C suites."""
    folder = Path(__file__).parents[2] / "shared"
    if not (folder / "corpus").is_dir():
        pytest.skip("../shared, with the real corpus and the W3C suites, is absent")
    return folder


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The demo university, for reading only."""
    university = rageear.open(tmp_path_factory.mktemp("demo") / "store")
    university.import_demo()
    return university


@pytest.fixture
def university(demo, tmp_path):
    """A copy of the demo that the test may change."""
    log = shutil.ignore_patterns("audit")  # it has whatever earlier tests have read
    return rageear.open(shutil.copytree(demo.versions.root, tmp_path / "store", ignore=log))


@pytest.fixture
def empty(tmp_path):
    """A store that does not exist yet."""
    return rageear.open(tmp_path / "empty-store")


@pytest.fixture
def folder(tmp_path):
    """Write files, given as ``{name: text or bytes}``, and return their folder."""

    def write(files, name="source"):
        for file, content in files.items():
            path = tmp_path / name / file
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


@pytest.fixture
def command():
    """Run ``rageear ARGUMENTS --store …`` in this process."""

    def run(university, *arguments, **options):
        arguments = [*map(str, arguments), "--store", str(university.versions.root)]
        return CliRunner().invoke(main, arguments, catch_exceptions=False, **options)

    return run
