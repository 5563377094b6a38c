"""A store keeps its model, whatever happens on the hub and in the caches."""

import json
import os
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest

import rageear

from . import tiny_models
from .mock_hub import NAME, mock_hub
from .tiny_models import PASSAGES, QUESTION, as_made_by_an_earlier_release, least_cosine

VECTORS = f"""
import json, sys, rageear, rageear.encoding.encoder as module
if sys.argv[2] == "gpu":
    module._accelerator, module._WORTH_A_GPU = lambda: "cpu", 1
encoder = rageear.open(sys.argv[1]).snapshot().encoder()
passages = [vector.tolist() for vector in encoder.passages({PASSAGES!r})]
print(json.dumps([encoder.question({QUESTION!r}).tolist(), passages]))"""


class Machine:
    """Runs processes that have their own two caches, and know only the mock hub."""

    def __init__(self, folder, hub):
        self.store, self.source = folder / "store", folder / "source"
        self.exports, self.downloads = folder / "exports", folder / "downloads"
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith("HF_")} | {
            "HF_ENDPOINT": hub.url,
            "HF_HOME": str(self.downloads),
            "RAGEEAR_CACHE": str(self.exports),
        }

    def python(self, *arguments):
        command = [sys.executable, "-P", *map(str, arguments)]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True)

    def rageear(self, *arguments):
        done = self.python("-m", "rageear", *arguments, "--store", self.store)
        return done.stdout + done.stderr

    def agreement(self, model, path="cpu"):
        done = self.python("-c", VECTORS, self.store, path)
        assert (done.returncode, done.stderr) == (0, "")
        return least_cosine(model, *json.loads(done.stdout))

    def lose(self, *folders):
        for folder in folders:
            shutil.rmtree(folder)

    def lose_download(self, pattern):
        for path in self.downloads.glob(f"hub/models--*/{pattern}"):
            shutil.rmtree(path) if path.is_dir() else path.unlink()

    def add_lesson(self, *options):
        (self.source / "Geology/fugue.txt").write_text(PASSAGES[1])
        return self.rageear("import", self.source, *options)


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    """A store that was made from the hub's first revision."""
    folder = tmp_path_factory.mktemp("world")
    first, second = tiny_models.bert(seed=0), tiny_models.bert(seed=1)
    tiny_models.save(first, folder / "first")
    tiny_models.save(second, folder / "second")
    with mock_hub() as hub:
        hub.push(folder / "first")
        machine = Machine(folder / "machine", hub)
        (machine.source / "Geology").mkdir(parents=True)
        (machine.source / "Geology/rocks.txt").write_text(PASSAGES[0])
        assert "Embedded 2" in machine.rageear("import", machine.source, "--model", NAME)
        yield SimpleNamespace(folder=folder, hub=hub, first=first, second=second)


@pytest.fixture
def machine(world, tmp_path):
    """A copy of the machine that made the store. The hub's main branch has moved since."""
    world.pinned = world.hub.push(world.folder / "first")
    world.hub.push(world.folder / "second")
    world.hub.requests.clear()
    copy = shutil.copytree(world.folder / "machine", tmp_path / "machine", symlinks=True)
    return Machine(copy, world.hub)


def test_with_the_export_cached_nothing_asks_the_hub(world, machine):
    assert machine.agreement(world.first, "gpu") > 0.9999
    machine.lose(machine.downloads)
    assert "Embedded 1 new" in machine.add_lesson()
    machine.lose(machine.store)
    assert "Embedded 3 new" in machine.rageear("import", machine.source, "--model", NAME)

    assert world.hub.requests == []


def test_a_gpu_gets_the_stores_revision(world, machine):
    machine.lose(machine.downloads)

    assert machine.agreement(world.first, "gpu") > 0.9999


def test_a_machine_with_empty_caches_gets_the_stores_revision(world, machine):
    machine.lose(machine.downloads, machine.exports)
    original, machine.store = machine.store, machine.store.with_name("replica")
    machine.python("-m", "rageear", "replicate", machine.store, "--store", original)

    assert machine.agreement(world.first) > 0.995


def test_a_worker_with_empty_caches_gets_the_stores_revision(world, machine, tmp_path):
    distributed = pytest.importorskip("distributed")
    worker = Machine(tmp_path / "worker", world.hub)
    with distributed.LocalCluster(
        n_workers=1, host="127.0.0.1", dashboard_address="127.0.0.1:0", env=worker.environment
    ) as local:
        output = machine.add_lesson("--cluster", local.scheduler_address)

    assert "Embedded 1 new" in output
    assert [path.name for path in worker.downloads.glob("hub/*/snapshots/*")] == [world.pinned]


def test_only_reindex_moves_to_a_new_revision_and_a_rollback_moves_back(world, machine):
    assert "Embedded 1 new" in machine.add_lesson("--model", NAME)
    assert machine.agreement(world.first) > 0.995

    assert "Embedded 3 texts" in machine.rageear("reindex")
    assert machine.agreement(world.second) > 0.995

    machine.rageear("rollback")
    assert machine.agreement(world.first) > 0.995


def test_reindex_without_the_hub_keeps_the_revision_and_says_so(world, machine):
    machine.environment["HF_HUB_OFFLINE"] = "1"

    output = machine.rageear("reindex")

    assert f"could not say whether {NAME} has a newer revision than {world.pinned}" in output
    assert "Embedded 0 texts" in output


def test_a_revision_that_the_hub_has_dropped_is_not_replaced(world, machine):
    machine.lose(machine.downloads, machine.exports)
    del world.hub.commits[world.pinned]

    assert "`rageear reindex`" in machine.rageear("recommend", QUESTION)
    assert "Embedded 2 texts" in machine.rageear("reindex")


def test_an_earlier_releases_store_finds_its_revision_offline_and_pins_it(world, machine):
    as_made_by_an_earlier_release(machine.store, world.first)
    machine.lose(machine.exports)
    machine.lose_download("trees")
    machine.python("-c", f"import huggingface_hub as h; assert h.snapshot_download({NAME!r})")
    machine.environment["HF_HUB_OFFLINE"] = "1"

    assert "Embedded 1 new" in machine.add_lesson()

    assert rageear.open(machine.store).status().revision == world.pinned


@pytest.mark.parametrize(
    "file", ["modules.json", "config_sentence_transformers.json", "tokenizer.json"]
)
def test_a_partly_cached_model_is_completed_or_refused(file, world, machine):
    world.hub.push(world.folder / "first")
    machine.lose(machine.store, machine.exports)
    machine.lose_download(f"snapshots/*/{file}")
    machine.lose_download("trees")  # the list of files, which only some downloads leave

    machine.environment["HF_HUB_OFFLINE"] = "1"
    assert f"its cached copy lacks {file}" in machine.add_lesson("--model", NAME)

    del machine.environment["HF_HUB_OFFLINE"]
    machine.add_lesson("--model", NAME)
    assert machine.agreement(world.first) > 0.995
