import copy
import io
import json
import os
import subprocess
import sys
import warnings

import numpy as np
import onnx
import pytest
import torch

from rageear.encoding import models
from rageear.encoding.encoder import encoder_for
from rageear.errors import ModelError

TEXTS = ["A tariff raises the price of imports.", "Mitochondria make the cell's ATP.", "递归函数"]


@pytest.fixture(scope="module")
def encoder():
    return encoder_for(models.ENGLISH_MODEL)


@pytest.fixture(scope="module")
def original(encoder):
    from rageear.encoding.original import load

    return load(models.ENGLISH_MODEL, encoder.card.revision)


def test_the_quantised_export_gives_the_originals_vectors_with_its_prefixes(encoder, original):
    ours = np.array([*encoder.passages(TEXTS), encoder.question(TEXTS[0])])
    theirs = original.encode([f"passage: {text}" for text in TEXTS] + [f"query: {TEXTS[0]}"])

    assert encoder.card.backend == "int8"
    assert (ours * theirs).sum(axis=1).min() > 0.99
    assert (ours @ theirs.T).argmax(axis=1).tolist() == [0, 1, 2, 3]


def test_attention_is_exported_as_one_operator_a_layer(original):
    from rageear.encoding.traceable import Traceable

    ids, file = torch.tensor([[101, 7592, 2088, 102]]), io.BytesIO()
    traceable = Traceable(copy.deepcopy(original), "document", "").eval()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(traceable, (ids,), file, opset_version=17, dynamo=False)

    operators = [node.op_type for node in onnx.load_from_string(file.getvalue()).graph.node]
    assert (operators.count("MultiHeadAttention"), operators.count("Softmax")) == (12, 0)
    expected = original({"input_ids": ids})["sentence_embedding"]
    assert torch.allclose(traceable(ids), expected, atol=1e-5)


def test_a_vector_does_not_depend_on_its_neighbours(encoder):
    assert np.array_equal(next(encoder.passages(TEXTS[1:])), list(encoder.passages(TEXTS))[1])


def test_text_past_the_token_limit_still_counts(encoder):
    filler = "We go on with the lecture. " * 90
    roman, cells = encoder.passages([filler + "Caesar ruled Rome. " * 60, filler + TEXTS[1] * 30])

    assert encoder.overflow(filler) > 1
    assert roman @ encoder.question("Roman history") > cells @ encoder.question("Roman history")


def test_the_torch_path_that_a_gpu_takes_agrees_with_the_export(encoder, monkeypatch):
    texts = [*TEXTS, "Caesar ruled Rome. " * 200]
    exported = np.array(list(encoder.passages(texts)))
    monkeypatch.setattr("rageear.encoding.encoder._accelerator", lambda: "cpu")
    monkeypatch.setattr("rageear.encoding.encoder._WORTH_A_GPU", 1)

    direct = np.array(list(encoder.passages(texts)))

    assert 0.98 < (exported * direct).sum(axis=1).min() < 0.99999


def test_the_check_refuses_an_export_that_blurs_the_similarities(encoder):
    from rageear.encoding.export import faithful

    vectors = np.array(list(encoder.passages([*TEXTS, "Rome", "Romans", "calculus"])))
    noisy = vectors + np.random.default_rng(0).normal(0, 0.02, vectors.shape)

    assert faithful(vectors, vectors)
    assert not faithful(noisy / np.linalg.norm(noisy, axis=1, keepdims=True), vectors)


def test_a_folder_is_exported_with_its_own_prompts(original, tmp_path, monkeypatch):
    monkeypatch.setenv("RAGEEAR_CACHE", str(tmp_path / "cache"))
    original.save(str(tmp_path / "ours"), create_model_card=False)
    settings = tmp_path / "ours" / "config_sentence_transformers.json"
    prompts = {"prompts": {"query": "ask: ", "document": "told: "}}
    settings.write_text(json.dumps(json.loads(settings.read_text()) | prompts))

    card = encoder_for(models.canonical_name(str(tmp_path / "ours"))).card

    assert (card.question_prefix, card.passage_prefix) == ("ask: ", "told: ")
    assert card.max_tokens == {"query": 512, "document": 512}


def test_a_model_that_cannot_be_fetched_is_an_error(empty, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)

    with pytest.raises(ModelError, match='"nobody/no-such-model" could not be fetched'):
        empty.import_demo(model="nobody/no-such-model")
    assert not empty.versions.numbers()


def test_a_recommendation_works_offline_and_without_torch(demo):
    script = f"""
import sys, rageear
print(rageear.open({str(demo.versions.root)!r}).recommend("Roman emperors")[0].code)
heavy = {{"torch", "transformers", "huggingface_hub", "rdflib", "flask"}}
print(sorted(heavy & set(sys.modules)))"""
    environment = os.environ | {"HF_HUB_OFFLINE": "1"}

    output = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)

    assert output.split() == ["HI150", "[]"]


@pytest.mark.parametrize(
    ("name", "question_prefix"),
    [
        ("multilingual-e5-large", "query: "),
        ("intfloat_e5-base-v2", "query: "),
        ("nomic-embed-text-v1.5", "search_query: "),
        ("all-MiniLM-L6-v2", ""),
        ("model-ae51", ""),
    ],
)
def test_prefixes_are_known_by_family(name, question_prefix):
    assert models.known_prefixes([name])[0] == question_prefix


def test_the_default_model_is_small_only_if_all_is_english():
    assert models.default_model(["en", "en-GB"]) == "intfloat/e5-small-v2"
    assert models.default_model(["en", "it"]) == "intfloat/multilingual-e5-large"
