"""A real scheduler and two worker processes, on loopback."""

import os
import signal
import socket
import sys
from dataclasses import replace

import numpy as np
import pytest

from rageear.encoding import cluster
from rageear.encoding.encoder import encoder_for
from rageear.encoding.models import ENGLISH_MODEL
from rageear.errors import InputError, ModelError

distributed = pytest.importorskip("distributed")

TEXTS = [f"Lesson {number} is about tides." for number in range(40)]


@pytest.fixture(scope="module")
def scheduler():
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as local:
        yield local


@pytest.fixture
def encoder():
    return encoder_for(ENGLISH_MODEL)


def test_an_import_is_embedded_by_the_workers(scheduler, empty, folder, command, monkeypatch):
    monkeypatch.setattr("rageear.encoding.encoder.Encoder.passages", None)  # in this process only
    source = folder(
        {
            "Geology/rocks.txt": "Magma rises and the volcano erupts with lava and ash.",
            "Music/bach.txt": "Bach wrote a fugue in four voices for the organ.",
        }
    )
    address = scheduler.scheduler_address

    result = command(empty, "import", source, "--model", ENGLISH_MODEL, "--cluster", address)

    assert "Embedded 4 new texts" in result.output
    assert empty.recommend("volcanoes")[0].title == "Geology"

    (empty.versions.current().folder / "index/course-vectors.npy").unlink()
    assert "Embedded 2 texts" in command(empty, "reindex", "--cluster", address).output


def test_a_lost_worker_costs_no_vector(scheduler, encoder, monkeypatch):
    monkeypatch.setattr(cluster, "_BATCH", 2)
    monkeypatch.setattr(cluster, "_BATCHES_AHEAD", 8)
    victim = next(iter(scheduler.workers.values()))
    address = victim.worker_address
    with cluster.connect(scheduler.scheduler_address) as workers:
        vectors = workers.passages(encoder, TEXTS)
        first = next(vectors)
        state = scheduler.scheduler.workers[address]
        os.kill(victim.pid, signal.SIGSTOP)
        assert state.processing or state.has_what  # work is lost with it
        os.kill(victim.pid, signal.SIGKILL)
        found = [first, *vectors]

    assert address not in scheduler.scheduler.workers
    assert np.array_equal(found, list(encoder.passages(TEXTS)))


def test_a_worker_with_another_model_of_that_name_is_refused(scheduler, encoder, monkeypatch):
    monkeypatch.setattr(encoder, "card", replace(encoder.card, fingerprint=[0.0] * 384))
    with (
        cluster.connect(scheduler.scheduler_address) as workers,
        pytest.raises(ModelError, match="no longer the one"),
    ):
        list(workers.passages(encoder, TEXTS[:1]))


def test_a_cluster_without_workers_is_given_up_on(encoder, monkeypatch):
    monkeypatch.setattr(cluster, "_PATIENCE_SECONDS", 0)
    with (
        distributed.LocalCluster(
            n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as idle,
        cluster.connect(idle.scheduler_address) as workers,
        pytest.raises(ModelError, match="no workers"),
    ):
        list(workers.passages(encoder, TEXTS[:1]))


def test_a_wrong_address_is_refused_before_anything_is_read(empty, monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.3)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="No Dask scheduler answers"):
            empty.import_files("absent", cluster=f"tcp://127.0.0.1:{ours.getsockname()[1]}")

    assert not empty.versions.root.exists()


def test_without_dask_the_error_says_what_to_install(empty, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match="pip install"):
        empty.import_files("absent", cluster="anywhere")
