import importlib

import pytest


@pytest.fixture
def fuzz(monkeypatch, pytestconfig):
    monkeypatch.syspath_prepend(pytestconfig.rootpath)
    return importlib.import_module("benchmarks.fuzz")


@pytest.mark.parametrize("name", ["captions", "tables", "prerequisites", "sparql"])
def test_mutated_input_is_read_or_refused_clearly(fuzz, name, tmp_path):
    findings = fuzz.fuzz(name, seed=1, executions=600, seconds=60, scratch=tmp_path)
    assert findings.failures == {}
    assert findings.accepted > 0
    assert (findings.accepted == findings.executions) == (name == "prerequisites")


def test_the_fuzzer_finds_a_planted_fault(fuzz, tmp_path, monkeypatch):
    monkeypatch.setitem(fuzz.TARGETS, "planted", (lambda text, _: text[0], ["a b"]))
    findings = fuzz.fuzz("planted", seed=1, executions=600, seconds=60, scratch=tmp_path)
    assert list(findings.failures.values()) == [""]
