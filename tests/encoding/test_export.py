"""Each kind of model gives, through the encoder, the vectors that its makers meant."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

from rageear.encoding.encoder import encoder_for
from rageear.errors import ModelError

from . import tiny_models
from .tiny_models import PASSAGES, QUESTION, as_made_by_an_earlier_release, least_cosine, save


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("RAGEEAR_CACHE", str(tmp_path / "cache"))


def agreement(encoder, model):
    return least_cosine(model, encoder.question(QUESTION), encoder.passages(PASSAGES))


@pytest.mark.parametrize(
    "make",
    [
        tiny_models.qwen3,
        tiny_models.embedding_gemma,
        lambda: tiny_models.bert().to(torch.float16),
        lambda: tiny_models.bert().to(torch.bfloat16),
        lambda: tiny_models.bert(prompts={"query": "zzz qqq xxx jjj " * 3}, include_prompt=False),
    ],
    ids=["qwen3", "embedding-gemma", "float16", "bfloat16", "pooling-without-the-prompt"],
)
def test_it_runs_in_onnx(make, tmp_path):
    model = make()

    encoder = encoder_for(save(model, tmp_path / "model"))

    assert encoder.card.backend == "int8"
    assert agreement(encoder, model.float()) > 0.995


def test_questions_and_passages_each_take_their_own_route(tmp_path, monkeypatch):
    model = tiny_models.router(default_route="query")

    encoder = encoder_for(save(model, tmp_path / "model"))

    assert agreement(encoder, model) > 0.995
    assert encoder.card.backend == "int8"
    monkeypatch.setattr("rageear.encoding.encoder._accelerator", lambda: "cpu")
    on_gpu = list(encoder.passages(PASSAGES * 64))[:2]
    assert np.allclose(
        on_gpu, model.encode_document(PASSAGES, normalize_embeddings=True), atol=1e-5
    )


@pytest.mark.parametrize(
    ("make", "still_right"),
    [(tiny_models.router, False), (lambda: tiny_models.bert().to(torch.float16), True)],
    ids=["router", "float16"],
)
def test_a_store_of_an_earlier_release_answers_or_asks_for_a_reindex(
    make, still_right, empty, folder, tmp_path
):
    model = make()
    empty.import_files(
        folder({"Geology/rocks.txt": PASSAGES[0]}), model=save(model, tmp_path / "m")
    )
    as_made_by_an_earlier_release(empty.versions.root, model)
    empty.close()

    if not still_right:
        with pytest.raises(ModelError, match="`rageear reindex`"):
            empty.recommend(QUESTION)
    assert empty.reindex().embedded == (0 if still_right else 2)
    assert agreement(empty.snapshot().encoder(), model.float()) > 0.995


def test_a_fall_back_to_torch_gives_its_cause_and_needs_only_the_export(tmp_path, caplog):
    model = tiny_models.static()

    encoder = encoder_for(save(model, tmp_path / "model"))
    shutil.rmtree(tmp_path / "model")

    assert "runs in torch, which is slower than ONNX: exporting it to ONNX failed (" in caplog.text
    assert "offsets" in caplog.text
    assert agreement(encoder, model) > 0.9999


def test_a_fall_back_to_float32_gives_its_cause(tmp_path, caplog):
    model = tiny_models.bert()
    # One huge activation, which the next layer ignores, leaves 8 bits no room for the others.
    layer = model[0].model.encoder.layer[0]
    layer.intermediate.dense.bias.data[0] = 1e4
    layer.output.dense.weight.data[:, 0] = 0
    layer.output.dense.weight.data *= 10

    encoder = encoder_for(save(model, tmp_path / "model"))

    assert "float32, which is slower than 8 bits: its int8 export does not give" in caplog.text
    assert agreement(encoder, model) > 0.9999


def test_a_new_exporter_does_not_use_the_old_ones_export(tmp_path, monkeypatch):
    from rageear.encoding import exports

    name = save(tiny_models.bert(), tmp_path / "model")
    monkeypatch.setattr(exports, "_export", lambda _, __, folder: folder.mkdir(parents=True))
    old = exports.exported(name, None)
    assert exports.exported(name, None) == old

    monkeypatch.setattr(exports, "EXPORTER_VERSION", exports.EXPORTER_VERSION + 1)

    assert exports.exported(name, None) != old


def test_a_folder_that_changes_only_for_passages_is_another_model(empty, folder, tmp_path):
    name = save(tiny_models.bert(), tmp_path / "model")
    empty.import_files(folder({"Geology/rocks.txt": PASSAGES[0]}), model=name)
    path = Path(name, "config_sentence_transformers.json")
    path.write_text(path.read_text().replace("told ", "quiz jazz "))

    assert empty.reindex().embedded == 2
