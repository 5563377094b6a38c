import json

import pytest

from rageear.errors import InputError, ModelError
from rageear.evaluation.chat import Chat
from rageear.evaluation.judge import read_grade
from rageear.evaluation.trec import read_qrels

BUSY = 503, {"Retry-After": "0"}, "busy"


@pytest.fixture
def labels(study):
    return study / "labels.txt"


@pytest.fixture
def judge(demo, command, study, labels, mock):
    def run(*options):
        files = study / "questions.tsv", labels
        target = "--endpoint", mock.url, "--model", "small"
        return command(demo, "judge", *files, *target, "--top", 2, *options)

    return run


def pairs_in(labels):
    return {(q, course) for q, courses in read_qrels(labels).grades.items() for course in courses}


def test_the_pool_is_graded_once_and_marked_as_model_labelled(demo, judge, labels, mock):
    assert judge().exit_code == 0
    methods = "metadata", "sump", "ragear", "hybrid"
    pooled = {c.code for m in methods for c in demo.recommend("cells and DNA", method=m, top=2)}
    qrels = read_qrels(labels)
    assert qrels.model_labelled
    assert qrels.grades["life-1"] == dict.fromkeys(pooled, 2)
    assert len(mock.requests) == len(pairs_in(labels))
    assert {(r["path"], r["model"]) for r in mock.requests} == {("/v1/chat/completions", "small")}


def test_the_model_is_blind_to_the_method(judge, labels, mock):
    prompts = {}
    for method in ("metadata", "hybrid"):
        judge("--method", method, "--model", method)
        asked = [request["messages"] for request in mock.requests if request["model"] == method]
        prompts[method] = dict(zip(sorted(pairs_in(labels)), asked, strict=True))
    pair = "life-1", "BI110"
    assert prompts["metadata"][pair] == prompts["hybrid"][pair]
    assert "Excerpt: " in prompts["metadata"][pair][1]["content"]


def test_a_second_run_asks_only_what_is_missing(judge, labels, mock):
    mock.answer = lambda _: "1" if len(mock.requests) <= 3 else BUSY
    assert judge("--retries", 2).exit_code == 2
    assert len(mock.requests) == 3 + 3
    with labels.with_name("labels.txt.jsonl").open("a") as journal:
        journal.write('{"digest": "torn by a cr')
    mock.requests, mock.answer = [], lambda _: "2"
    assert judge().exit_code == 0
    assert len(mock.requests) == len(pairs_in(labels)) - 3
    assert "asked about 0 pairs" in judge().stdout


def test_a_changed_question_is_graded_again(judge, labels, mock, study):
    judge()
    (study / "questions.tsv").write_text("ai-1\tsupply and demand\nai-2\tneural networks\n")
    mock.answer = lambda _: "0"
    judge()
    grades = read_qrels(labels).grades
    assert (set(grades["ai-1"].values()), set(grades["ai-2"].values())) == ({0}, {2})


def test_an_unreadable_reply_gets_a_reminder_and_never_a_grade(judge, labels, mock):
    def answer(messages):
        hopeless = "request: cells and DNA" in messages[1]["content"]
        return "Perhaps 2 or 3" if hopeless or len(messages) == 2 else "3"

    mock.answer = answer
    result = judge()
    assert result.exit_code == 2
    assert "No grade could be read" in result.stderr
    assert set(read_qrels(labels).grades) == {"ai-1", "ai-2", "life-2"}


@pytest.mark.parametrize(
    "reply", ["2", " 2.\n", "**2**", "Grade: 2", '```json\n{"grade": 2}\n```', "<think>1?</think>2"]
)
def test_a_grade_may_be_dressed_up(reply):
    assert read_grade(reply) == 2


@pytest.mark.parametrize(
    "reply", ["", "4", "-1", "10", "2.5", ".2", "2/3", "2 or 3", "not 3", "٢", "<think>2"]
)
def test_anything_else_is_no_grade(reply):
    assert read_grade(reply) is None


def test_agreement_with_a_second_set_of_labels_is_reported(judge, labels, mock, study):
    mock.answer = lambda _: str(len(mock.requests) % 4)
    judge()
    (study / "people.txt").write_text(labels.read_text().replace("model-labelled", "0"))
    text = judge("--compare", study / "people.txt").stdout
    assert "kappa 1.000, Spearman's rank correlation 1.000" in text


@pytest.mark.parametrize("journal", ["labels.txt.jsonl", "unrelated"])
def test_labels_from_elsewhere_are_never_overwritten(judge, labels, mock, journal):
    labels.with_name(journal).touch()
    labels.write_text("ai-1 0 AI301 3\n")
    assert judge().exit_code == 2
    assert (labels.read_text(), mock.requests) == ("ai-1 0 AI301 3\n", [])


def test_the_user_must_name_the_endpoint(demo, command, study, labels):
    result = command(demo, "judge", study / "questions.tsv", labels, "--model", "small")
    assert "Missing option '--endpoint'" in result.stderr


def test_the_key_is_sent_but_never_shown_and_a_refusal_is_not_retried(judge, mock, monkeypatch):
    monkeypatch.setenv("RAGEEAR_JUDGE_KEY", "sesame")
    mock.answer = lambda _: (401, {}, "sesame is wrong")
    result = judge()
    assert [request["headers"]["Authorization"] for request in mock.requests] == ["Bearer sesame"]
    assert "HTTP 401 [key] is wrong" in result.stderr


def test_a_busy_endpoint_is_asked_again(mock):
    mock.answer = lambda _: BUSY if len(mock.requests) < 3 else "1"
    assert Chat(mock.url, "small").reply([]) == "1"


def test_a_redirect_is_not_followed(mock):
    mock.answer = lambda _: (302, {"Location": mock.url + "/moved"}, "")
    with pytest.raises(ModelError, match="HTTP 302"):
        Chat(mock.url, "small").reply([])


@pytest.mark.parametrize("body", ["<html>", "[]", '{"choices": []}'])
def test_an_answer_that_is_no_chat_completion_stops_the_run(mock, body):
    mock.answer = lambda _: (200, {}, body)
    with pytest.raises(ModelError, match="chat completion"):
        Chat(mock.url, "small").reply([])


def test_a_reply_that_was_cut_off_is_unreadable(mock):
    choice = {"message": {"content": "2"}, "finish_reason": "length"}
    mock.answer = lambda _: (200, {}, json.dumps({"choices": [choice]}))
    assert Chat(mock.url, "small").reply([]) == ""


@pytest.mark.parametrize("endpoint", ["", "file:///v1", "http://", "http://[", "http://a:b@c/v1"])
def test_an_endpoint_must_be_a_plain_web_address(endpoint):
    with pytest.raises(InputError, match="http or https URL"):
        Chat(endpoint, "small")
