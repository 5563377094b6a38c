import json
import subprocess
import sys

import ir_measures
import pytest


@pytest.fixture
def evaluate(demo, command, study):
    def run(*options):
        return command(demo, "evaluate", study / "questions.tsv", study / "qrels.txt", *options)

    return run


def courses_in(path, question):
    lines = [line.split() for line in path.read_text().splitlines()]
    return [fields[2] for fields in lines if fields[0] == question]


def test_run_files_hold_what_recommend_returns_and_give_the_reported_figures(
    demo, evaluate, study, tmp_path
):
    output = tmp_path / "report"
    results = json.loads(evaluate("--output", output, "--format", "json").stdout)
    assert list(results["methods"]) == ["metadata", "sump", "ragear", "hybrid"]
    qrels = list(ir_measures.read_trec_qrels(str(study / "qrels.txt")))
    for method, figures in results["methods"].items():
        answer = demo.recommend("cells and DNA", method=method, top=10)
        assert courses_in(output / f"{method}.run", "life-1") == [c.code for c in answer]
        run = list(ir_measures.read_trec_run(str(output / f"{method}.run")))
        measures = {"nDCG@5": ir_measures.nDCG @ 5, "MAP@3": ir_measures.AP(rel=2) @ 3}
        for name, measure in measures.items():
            expected = measure.calc_aggregate(qrels, run)
            assert figures[name]["mean"] == pytest.approx(expected)
    assert results["ablation"]["GE"] == results["methods"]["sump"]
    assert results["ablation"]["GE-RE-LC"] == results["methods"]["ragear"]
    assert len(results["ablation"]) == 7
    assert {name: kind["questions"] for name, kind in results["kinds"].items()} == {
        "ai": 2,
        "life": 2,
    }
    assert "| hybrid over ragear |" in (output / "report.md").read_text()
    assert (output / "methods.png").read_bytes().startswith(b"\x89PNG")


def test_filters_set_the_scope_of_every_run(demo, evaluate, tmp_path):
    allowed = {c.code for c in demo.recommend("x", method="metadata", top=99, max_credits=6)}
    assert 0 < len(allowed) < demo.status().counts["courses"]
    assert "max credits: 6" in evaluate("--max-credits", 6, "--output", tmp_path).stdout
    for run in tmp_path.glob("*.run"):
        assert set() < set(courses_in(run, "ai-1")) <= allowed


def test_what_limits_the_figures_is_said(evaluate, study):
    (study / "qrels.txt").write_text("ai-1 model-labelled AI301 1\nai-1 0 GONE 1\n")
    text = evaluate("--method", "ragear").stdout
    assert "Graded questions: 1. P and MAP count grades of 1 or more" in text
    assert "ragear 80%" in text
    assert "model-labelled" in text
    assert "not in the store: GONE" in text


def test_without_qrels_weak_matches_are_counted(demo, command, folder):
    files = folder({"q.tsv": "a\txzqv blorp wug\nb\tneural networks\n"})
    result = command(demo, "evaluate", files / "q.tsv", "--format", "json")
    assert json.loads(result.stdout) == {"weak_matches": ["a"]}


def test_a_code_with_a_space_can_be_graded(university, command, study):
    university.update(
        'DELETE { ?c rg:code "BI110" } INSERT { ?c rg:code "BI 110" } WHERE { ?c rg:code "BI110" }'
    )
    (study / "qrels.txt").write_text("life-1 0 BI%20110 1\n")
    files = study / "questions.tsv", study / "qrels.txt"
    results = json.loads(command(university, "evaluate", *files, "--format", "json").stdout)
    assert results["methods"]["ragear"]["P@1"]["mean"] == 1


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("questions.tsv", b"a no tab", "line 1: expected an id"),
        ("questions.tsv", b"a\tx\n\na\ty", 'line 3: the id "a" is used twice'),
        ("questions.tsv", b"a\t ", "line 1: The question is empty"),
        ("questions.tsv", b"a\t\xff", "not UTF-8"),
        ("questions.tsv", b"\n", "is empty"),
        ("questions.tsv", b"id\tquestion", "has a header, but no question"),
        ("questions.tsv", b"other\tcells", "grade none of the questions"),
        ("qrels.txt", b"ai-1 0 AI301 high", "line 1: expected"),
        ("qrels.txt", b"ai-1 0 AI301 1\nai-1 0 AI301 2", "already has another grade"),
        ("qrels.txt", b"ai-1 0 doc7 1", "no course of this store"),
    ],
)
def test_unusable_files_are_refused_with_the_cause(evaluate, study, file, content, message):
    (study / file).write_bytes(content)
    result = evaluate()
    assert (result.exit_code, message in result.stderr) == (2, True), result.stderr


def test_other_commands_do_not_load_the_evaluation_libraries():
    code = "import sys, rageear.cli, rageear.api; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"ir_measures", "matplotlib", "scipy"}.isdisjoint(loaded)


def test_good_matches_are_measured(evaluate, study):
    (study / "questions.tsv").write_text(
        "a-1\tAugustus\na-2\tDNA\nnone-1\tpastry recipes\nnone-2\teigenvalues\n"
        "lookup-1\tcs 220\nlookup-2\tcs 201\n"
    )
    (study / "qrels.txt").write_text(
        "a-1 0 HI150 3\na-2 0 EN210 3\nlookup-1 0 CS220 3\nlookup-2 0 CS101 3\n"
    )
    found = json.loads(evaluate("--format", "json").stdout)["matching"]
    half = {"count": 1, "of": 2}
    assert found["real_not_flagged"] == {"count": 2, "of": 2}
    assert found["uncovered_flagged"] == found["flagged_without_relevant"] == half
    assert found["relevant_among_good"] == found["lookups_first"] == half
    assert 0.5 <= found["ndcg"] < 1
    assert found["ndcg_gain_partly_recorded"] is not None
    assert "Look-ups with the right course first" in evaluate().stdout
