"""The path that a GPU takes, with the CPU or a device that does not exist in its place."""

import numpy as np
import pytest
import torch
from sentence_transformers import SentenceTransformer

from rageear.encoding import encoder as encoder_module
from rageear.encoding.encoder import encoder_for

from . import tiny_models

TEXTS = [f"Lesson {'abcdefghij'[number % 10] * (number // 10 + 1)}." for number in range(130)]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAGEEAR_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield tiny_models.save(tiny_models.bert(), tmp_path_factory.mktemp("model"))


@pytest.fixture
def encoder(model, monkeypatch):
    """One that has yet to load anything, on a machine whose GPU is the CPU."""
    monkeypatch.setattr(encoder_module, "_accelerator", lambda: "cpu")
    shared = encoder_for(model)
    monkeypatch.setattr(shared, "_originals", {})
    monkeypatch.setattr(shared, "gpu_failure", "", raising=False)
    return shared


def exported(encoder, texts):
    return np.array([next(encoder.passages([text])) for text in texts])


def test_an_unusable_gpu_is_named_and_the_cpu_does_the_import(
    encoder, empty, folder, command, monkeypatch
):
    device = f"cuda:{torch.cuda.device_count()}"
    monkeypatch.setattr(encoder_module, "_accelerator", lambda: device)
    with pytest.raises((AssertionError, RuntimeError)) as cause:
        torch.zeros(1, device=device)
    source = folder({f"Tides/{number}.txt": text for number, text in enumerate(TEXTS)})

    result = command(empty, "import", source, "--model", encoder.model)

    assert "Embedded 131 new texts" in result.output
    assert result.output.count("The GPU cannot be used") == 1
    assert str(cause.value).splitlines()[0] in result.output
    assert "connection" not in result.output


def test_a_gpu_that_fails_midway_costs_no_vector(encoder, monkeypatch, caplog):
    texts = TEXTS * 8
    vectors = encoder.passages(texts)
    first = next(vectors)

    def full(*_, **__):
        raise torch.OutOfMemoryError("CUDA out of memory.")

    monkeypatch.setattr(SentenceTransformer, "encode", full)
    found = np.array([first, *vectors])

    assert (found * np.tile(exported(encoder, TEXTS), (8, 1))).sum(axis=1).min() > 0.995
    assert np.array_equal(found[1024:], exported(encoder, texts[1024:]))
    assert "the CPU does the rest: CUDA out of memory." in caplog.text


def test_a_gpu_is_not_given_weights_that_changed_since_the_export(tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("RAGEEAR_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(encoder_module, "_accelerator", lambda: "cpu")
    encoder = encoder_for(tiny_models.save(tiny_models.bert(), tmp_path / "model"))
    tiny_models.save(tiny_models.bert(seed=1), tmp_path / "model")

    assert np.array_equal(list(encoder.passages(TEXTS)), exported(encoder, TEXTS))
    assert "no longer give the vectors" in caplog.text


@pytest.fixture
def import_on_cluster(encoder, empty, folder, command):
    """Its worker is a thread of this process, and so has the same GPU."""
    distributed = pytest.importorskip("distributed")
    source = folder({f"Tides/{number}.txt": text for number, text in enumerate(TEXTS)})
    with distributed.LocalCluster(
        n_workers=1,
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
    ) as local:
        options = "--model", encoder.model, "--cluster", local.scheduler_address
        yield lambda: command(empty, "import", source, *options)


def test_a_clusters_workers_use_their_gpus(import_on_cluster, empty):
    import_on_cluster()

    (segment,) = empty.snapshot().index.segments
    exact = tiny_models.bert().encode_document(TEXTS, normalize_embeddings=True)
    # The 8-bit export, which the CPU runs, does not come this close.
    assert np.abs(segment.vectors[:, None] - exact).max(axis=2).min(axis=1).max() < 1e-5


def test_a_workers_unusable_gpu_is_reported_to_whoever_imports(import_on_cluster, monkeypatch):
    monkeypatch.setattr(encoder_module, "_accelerator", lambda: f"cuda:{torch.cuda.device_count()}")

    output = import_on_cluster().output

    assert output.count("A worker cannot use its GPU") == 1
    assert "Embedded 131 new texts" in output
