"""Embed questions and passages, on whichever runtime is fastest here."""

from __future__ import annotations

import logging
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property, lru_cache, partial
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from rageear import settings
from rageear.chunking import Passage, chunk
from rageear.encoding.models import DOWNLOAD_SIZES, ModelCard, export_folder
from rageear.encoding.onnx_model import OnnxModel, Vectors, load_tokenizer, unit
from rageear.errors import ModelError

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer

log = logging.getLogger(__name__)

_WORTH_A_GPU = 128
"""Fewer passages than this are done before torch has loaded."""


@cache
def encoder_for(model: str) -> Encoder:
    """The process's one encoder for ``model``, which is fetched and exported on first use."""
    return Encoder(model)


def encoder_of(model: str | None, fingerprint: list[float]) -> Encoder:
    """A store's encoder. Raises if the name has since come to mean another model."""
    if not model:
        raise ModelError("The store has no courses yet, and so no model.")
    encoder = encoder_for(model)
    if not encoder.card.matches(fingerprint):
        raise ModelError(
            f'The model "{model}" is no longer the one that embedded this store. '
            "Put the old one back, or run `rageear reindex`."
        )
    return encoder


class Encoder:
    """Unit vectors for texts of any length: a long text is the mean of its parts, never cut off."""

    def __init__(self, model: str) -> None:
        self.model = model
        self._folder = _exported(model)
        self.card = ModelCard.load(self._folder)
        self.dimensions = len(self.card.fingerprint)
        self._tokenizer = load_tokenizer(self._folder)
        self._originals: dict[str, SentenceTransformer] = {}
        # One request may search with its question more than once.
        self.question = lru_cache(maxsize=16)(self._question)

    def overflow(self, text: str) -> float:
        """The length of a passage over the model's token limit."""
        return self._overflow(self.card.passage_prefix, text)

    def _question(self, text: str) -> Vectors:
        if self.card.backend == "torch":
            return np.asarray(self._with_torch(self.card.question_prefix, [text], "cpu")[0])
        return self._with_onnx(self._for_one, self.card.question_prefix, text)

    def passages(self, texts: Sequence[str]) -> Iterator[Vectors]:
        """The vector of each text, in order, as the GPU or else every core finishes them."""
        prefix = self.card.passage_prefix
        device = _accelerator() if len(texts) >= _WORTH_A_GPU else None
        if device or self.card.backend == "torch":
            step = 1024 if device else 32
            for start in range(0, len(texts), step):
                yield from self._with_torch(prefix, texts[start : start + step], device or "cpu")
        elif texts:
            with ThreadPoolExecutor(settings.cores()) as pool:
                yield from pool.map(partial(self._with_onnx, self._for_many, prefix), texts)

    @cached_property
    def _for_one(self) -> OnnxModel:
        return OnnxModel(self._folder / self.card.backend, threads=settings.threads())

    @cached_property
    def _for_many(self) -> OnnxModel:
        # A text for each core is a third faster than all cores on each text.
        return OnnxModel(self._folder / self.card.backend, threads=1)

    def _ids(self, text: str) -> list[int]:
        # The batch call releases the GIL and skips the offsets.
        ids: list[int] = self._tokenizer.encode_batch_fast([text])[0].ids
        return ids

    def _overflow(self, prefix: str, text: str) -> float:
        return len(self._ids(prefix + text)) / self.card.max_tokens

    def _parts(self, prefix: str, text: str) -> list[str]:
        parts = chunk([Passage(text)], lambda part: self._overflow(prefix, part), len(text) + 1)
        return [part.text for part in parts] or [text]

    def _with_onnx(self, model: OnnxModel, prefix: str, text: str) -> Vectors:
        ids = self._ids(prefix + text)
        if len(ids) <= self.card.max_tokens:
            return model.embed(ids)
        parts = self._parts(prefix, text)
        return _mean(np.array([model.embed(self._ids(prefix + part)) for part in parts]), parts)

    def _with_torch(self, prefix: str, texts: Sequence[str], device: str) -> Vectors:
        if device not in self._originals:
            from rageear.encoding import original

            self._originals[device] = original.load(self.model, device)
        split = [self._parts(prefix, text) for text in texts]
        vectors = self._originals[device].encode(
            [part for parts in split for part in parts], prompt=prefix, normalize_embeddings=True
        )
        groups = np.split(np.asarray(vectors), np.cumsum([len(parts) for parts in split]))
        means = [_mean(group, parts) for group, parts in zip(groups, split, strict=False)]
        return np.stack(means)


def _mean(vectors: Vectors, parts: Sequence[str]) -> Vectors:
    return unit(np.average(vectors, axis=0, weights=[len(part) + 1 for part in parts]))


@cache
def _accelerator() -> str | None:
    if metadata.version("torch").endswith("+cpu"):
        return None
    import torch

    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else None


def _exported(model: str) -> Path:
    """The folder with the model's export, which appears whole or not at all."""
    folder = export_folder(model)
    if folder.is_dir():
        return folder
    size = f" (a download of {DOWNLOAD_SIZES[model]})" if model in DOWNLOAD_SIZES else ""
    log.info("Fetching and preparing %s%s. This happens once.", model, size)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch) / "export"
        draft.mkdir()
        command = [sys.executable, "-P", "-m", "rageear.encoding.export", model, str(draft)]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if (draft / "refusal.txt").exists():
            raise ModelError((draft / "refusal.txt").read_text(encoding="utf-8"))
        if done.returncode:
            cause = done.stderr.strip().rpartition("\n")[2] or "out of memory, perhaps"
            raise ModelError(f'Preparing the model "{model}" failed: {cause}')
        try:
            draft.rename(folder)
        except OSError:
            if not folder.is_dir():  # otherwise another process finished first
                raise
    return folder
