"""Embed questions and passages, on whichever runtime is fastest here."""

import logging
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property, lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from rageear import settings
from rageear.chunking import Passage, chunk
from rageear.encoding import exports
from rageear.encoding.models import ModelCard, Task, first_line
from rageear.encoding.onnx_model import OnnxModel, Vectors, load_tokenizer, unit
from rageear.errors import ModelError

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer

log = logging.getLogger(__name__)

_WORTH_A_GPU = 128
"""Fewer passages than this are done before torch has loaded."""


def encoder_for(model: str, revision: str | None = None) -> Encoder:
    """The process's one encoder for ``model``, which is fetched and exported on first use."""
    return _shared(model, exports.exported(model, revision or exports.default_revision(model)))


def newest_encoder(model: str, fallback: str | None) -> Encoder:
    """The encoder for the hub's present revision or, without the hub, for ``fallback``."""
    return encoder_for(model, exports.newest_revision(model, fallback))


def encoder_of(model: str | None, revision: str | None, fingerprint: list[float]) -> Encoder:
    """A store's encoder. Raises if no copy of the model that embedded the store can be had."""
    if not model:
        raise ModelError("The store has no courses yet, and so no model.")
    return _matching(model, revision, tuple(fingerprint))


@cache
def _shared(model: str, folder: Path) -> Encoder:
    return Encoder(model, folder)


@cache
def _matching(model: str, pinned: str | None, fingerprint: tuple[float, ...]) -> Encoder:
    tried: set[str | None] = set()
    causes: list[str] = []
    another_model = False
    try:
        for revision in exports.revisions_to_try(model, pinned):
            if revision in tried:
                continue
            tried.add(revision)
            try:
                encoder = encoder_for(model, revision)
            except ModelError as error:
                causes.append(str(error))
                continue
            if encoder.card.matches(list(fingerprint), pinned):
                return encoder
            another_model = True
    except ModelError as error:  # the hub does not say which revision it has
        causes.append(str(error))
    del causes[1:]
    if another_model:
        causes.append(
            f'The model "{model}" is no longer the one that embedded this store: it has changed, '
            "or an earlier release loaded it wrongly. Put the old one back, or run "
            "`rageear reindex` to embed the store anew."
        )
    raise ModelError("\n".join(causes))


class Encoder:
    """Unit vectors for texts of any length: a long text is the mean of its parts, never cut off."""

    def __init__(self, model: str, folder: Path) -> None:
        self.model = model
        self.card = card = ModelCard.load(folder)
        self.dimensions = len(card.fingerprint)
        self.gpu_failure = ""
        """Why the GPU was given up, if it was."""
        self.folder = folder
        self._prefixes = {"query": card.question_prefix, "document": card.passage_prefix}
        self._tokenizers = {name: load_tokenizer(folder / name) for name in {*card.graphs.values()}}
        self._originals: dict[str, SentenceTransformer] = {}
        self._torch_lock = threading.Lock()  # a Dask worker may run several tasks at once
        # One request may search with its question more than once.
        self.question = lru_cache(maxsize=16)(self._question)
        if card.backend == "torch":
            log.warning("%s runs in torch, which is slower than ONNX: %s", model, card.fallback)

    def overflow(self, text: str) -> float:
        """The length of a passage over the model's token limit."""
        return self._overflow("document", text)

    def count_tokens(self, word: str) -> int:
        """One for a word that the model knows well, and more for a rare or misspelt one."""
        tokenizer = self._tokenizers[self.card.graphs["query"]]
        return len(tokenizer.encode(word, add_special_tokens=False))

    def _question(self, text: str) -> Vectors:
        if self.card.backend == "torch":
            return np.asarray(self._with_torch("query", [text], "cpu")[0])
        return self._with_onnx(self._for_questions, "query", text)

    def passages(self, texts: Sequence[str], *, job_size: int = 0) -> Iterator[Vectors]:
        """The vector of each text, in order, as the GPU or else every core finishes them.

        If the texts are one batch of many, ``job_size`` counts the texts of them all.
        """
        done = 0
        if max(len(texts), job_size) >= _WORTH_A_GPU:
            while done < len(texts) and (vectors := self._on_gpu(texts[done : done + 1024])):
                yield from vectors
                done += len(vectors)
        if self.card.backend == "torch":
            for start in range(done, len(texts), 32):
                yield from self._with_torch("document", texts[start : start + 32], "cpu")
        elif done < len(texts):
            embed = partial(self._with_onnx, self._for_passages, "document")
            with ThreadPoolExecutor(settings.cores()) as pool:
                yield from pool.map(embed, texts[done:])

    def _on_gpu(self, texts: Sequence[str]) -> list[Vectors]:
        """Nothing, if there is no GPU or it fails."""
        try:
            if not self.gpu_failure and (device := _accelerator()):
                return list(self._with_torch("document", texts, device))
        except Exception as error:  # drivers and torch raise many kinds
            self.gpu_failure = first_line(error)
            self._originals.clear()
            log.warning("The GPU cannot be used, so the CPU does the rest: %s", self.gpu_failure)
        return []

    @cached_property
    def _for_questions(self) -> OnnxModel:
        return self._onnx("query", threads=settings.threads())

    @cached_property
    def _for_passages(self) -> OnnxModel:
        # A text for each core is a third faster than all cores on each text.
        return self._onnx("document", threads=1)

    def _onnx(self, task: Task, *, threads: int) -> OnnxModel:
        return OnnxModel(self.folder / self.card.graphs[task] / self.card.backend, threads=threads)

    def _ids(self, task: Task, text: str) -> list[int]:
        tokenizer = self._tokenizers[self.card.graphs[task]]
        # The batch call releases the GIL and skips the offsets.
        ids: list[int] = tokenizer.encode_batch_fast([self._prefixes[task] + text])[0].ids
        return ids

    def _overflow(self, task: Task, text: str) -> float:
        return len(self._ids(task, text)) / self.card.max_tokens[task]

    def _parts(self, task: Task, text: str) -> list[str]:
        parts = chunk([Passage(text)], partial(self._overflow, task), len(text) + 1)
        return [part.text for part in parts] or [text]

    def _with_onnx(self, model: OnnxModel, task: Task, text: str) -> Vectors:
        ids = self._ids(task, text)
        if len(ids) <= self.card.max_tokens[task]:
            return model.embed(ids)
        parts = self._parts(task, text)
        return _mean(np.array([model.embed(self._ids(task, part)) for part in parts]), parts)

    def _with_torch(self, task: Task, texts: Sequence[str], device: str) -> Vectors:
        from rageear.encoding import original

        split = [self._parts(task, text) for text in texts]
        with self._torch_lock:
            if device not in self._originals:
                source = self.model, self.card.revision
                if self.card.backend == "torch":
                    source = str(self.folder / "torch"), None
                self._originals[device] = original.load_checked(*source, self.card, device)
            flat = [part for parts in split for part in parts]
            vectors = original.embed(self._originals[device], task, self._prefixes[task], flat)
        groups = np.split(vectors, np.cumsum([len(parts) for parts in split]))
        means = [_mean(group, parts) for group, parts in zip(groups, split, strict=False)]
        return np.stack(means)


def _mean(vectors: Vectors, parts: Sequence[str]) -> Vectors:
    return unit(np.average(vectors, axis=0, weights=[len(part) + 1 for part in parts]))


@cache
def _accelerator() -> str | None:
    from importlib import metadata

    if metadata.version("torch").endswith("+cpu"):
        return None
    import torch

    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else None
