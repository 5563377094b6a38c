import shutil

import pytest

import rageear

from .helpers import FILES


@pytest.fixture(scope="session")
def _small(tmp_path_factory):
    root = tmp_path_factory.mktemp("small")
    (root / "source").mkdir()
    for name, text in FILES.items():
        (root / "source" / name).write_text(text)
    rageear.open(root / "store").import_files(root / "source", source="small")
    return root


@pytest.fixture
def small(_small, tmp_path):
    """A store whose one source is ``helpers.FILES``, in the folder that ``edited`` writes."""
    small = rageear.open(shutil.copytree(_small / "store", tmp_path / "small"))
    small.rename_source("small", str(tmp_path / "source"))
    return small


@pytest.fixture
def edited(folder):
    """``helpers.FILES`` in a folder, after the given replacements in all of them."""

    def write(*replacements, name="source", **more):
        files = dict(FILES)
        for old, new in replacements:
            assert any(old in text for text in files.values()), old
            files = {file: text.replace(old, new) for file, text in files.items()}
        return folder(files | more, name)

    return write
