import pytest

from rageear.validation import engines


@pytest.fixture(params=["shacl", "pyshacl"])
def engine(request, monkeypatch):
    """Runs a test with each engine."""
    if request.param == "pyshacl":
        monkeypatch.setattr(engines, "has_fast_engine", lambda: False)
    elif not engines.has_fast_engine():
        pytest.skip("The shacl package is not installed.")
    return request.param
