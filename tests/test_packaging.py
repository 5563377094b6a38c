"""A built wheel holds the whole product, and works outside the checkout."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
FOLDERS = ["rageear", "endpoint", "ontology", "shapes", "sparql"]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    source = tmp_path_factory.mktemp("source")
    for name in FOLDERS:
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("setup.cfg", "pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    build = "from setuptools import build_meta; build_meta.build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    (file,) = source.glob("dist/*.whl")
    with zipfile.ZipFile(file) as archive:
        yield archive


def test_every_file_of_the_product_is_in_the_wheel(wheel):
    files = (path for name in FOLDERS for path in (ROOT / name).rglob("*") if path.is_file())
    names = [path.relative_to(ROOT).as_posix() for path in files if "__pycache__" not in path.parts]

    expected = {"rageear/" + name.removeprefix("rageear/") for name in names}
    assert expected - set(wheel.namelist()) == set()


def test_the_demo_runs_from_the_wheel(wheel, tmp_path):
    wheel.extractall(tmp_path / "site")
    script = """
import rageear.sparql
from rageear.cli import main
print(rageear.sparql.__file__)
main(["demo"])"""
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site"), "RAGEEAR_STORE": ""}

    output = subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path, env=environment, text=True
    )

    assert output.startswith(str(tmp_path / "site"))
    assert "1. AI301  Machine Learning" in output
    assert (tmp_path / "rageear-store").is_dir()
