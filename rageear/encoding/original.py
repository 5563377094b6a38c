"""The model as sentence-transformers runs it. Importing this module imports torch."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.base.modules import Router
from transformers.utils import logging as transformers_logging

from rageear.encoding import hub
from rageear.encoding.models import ModelCard, Task, first_line, known_prefixes
from rageear.encoding.onnx_model import Vectors
from rageear.errors import ModelError

# Stores hold the vectors of these two, so they can never change.
_FINGERPRINT_QUESTION = "how do computers learn from examples?"
_FINGERPRINT_PASSAGE = "Today we look at how a program can learn a rule from labelled examples."


def load(model: str, revision: str | None, *, attention: str | None = None) -> SentenceTransformer:
    """A hub model's revision, or a folder, in float32 on the CPU. Downloads what is missing."""
    transformers_logging.disable_progress_bar()  # type: ignore[no-untyped-call]

    def attempt(*, offline: bool) -> SentenceTransformer:
        # Half precision is slow on a CPU, does not export, and differs from device to device.
        options: dict[str, Any] = {"dtype": torch.float32}
        if attention:
            options["attn_implementation"] = attention
        loaded: SentenceTransformer = SentenceTransformer(
            model, device="cpu", revision=revision, local_files_only=offline, model_kwargs=options
        )
        return loaded.float()  # the option reaches only the transformer

    if revision:
        hub.fetch_configuration(model, revision)
    with suppress(Exception):  # the hub's client and each architecture raise their own kinds
        return attempt(offline=True)
    try:
        return attempt(offline=False)
    except Exception as error:
        if revision and isinstance(error, OSError):
            raise hub.not_fetched(model, first_line(error)) from error
        raise ModelError(f'The model "{model}" could not be loaded: {first_line(error)}') from error


def load_checked(
    model: str, revision: str | None, card: ModelCard, device: str
) -> SentenceTransformer:
    """The model on ``device``. Raises unless it gives there the vectors that ``card`` records."""
    loaded = load(model, revision).to(device)
    if not card.matches(fingerprints(loaded, card.question_prefix, card.passage_prefix)[0]):
        raise ModelError(
            f'On the device "{device}", the files of "{model}" no longer give the vectors that '
            "they gave when the model was prepared."
        )
    return loaded


def embed(model: SentenceTransformer, task: Task, prefix: str, texts: Sequence[str]) -> Vectors:
    """Unit vectors. ``task`` picks the route of a model that has one for each kind of text."""
    vectors = model.encode(
        list(texts), task=task, prompt=prefix, normalize_embeddings=True, show_progress_bar=False
    )
    return np.asarray(vectors)


def fingerprints(
    model: SentenceTransformer, question_prefix: str, passage_prefix: str
) -> tuple[list[float], list[float]]:
    """:attr:`ModelCard.fingerprint` and :attr:`ModelCard.question_fingerprint`."""
    question = embed(model, "query", question_prefix, [_FINGERPRINT_QUESTION])[0]
    passage = embed(model, "document", passage_prefix, [_FINGERPRINT_PASSAGE])[0]
    both, alone = np.array([question + passage, question], dtype=float).round(5).tolist()
    return both, [] if has_routes(model) else alone


def has_routes(model: SentenceTransformer) -> bool:
    return any(isinstance(module, Router) for module in model.modules())


def input_module(model: SentenceTransformer, task: Task) -> Any:
    """The module whose tokenizer and token limit apply to ``task``."""
    module: Any = model[0]
    while isinstance(module, Router):
        routes: Any = module.sub_modules
        module = routes[module._resolve_route(task=task, modality="text")][0]
    return module


def prefixes(name: str, model: SentenceTransformer) -> tuple[str, str]:
    """The question and passage prefixes that the model declares, else those of its family."""
    prompts = model.prompts
    declared = prompts.get("query") or "", prompts.get("document") or prompts.get("passage") or ""
    if any(declared):
        return declared
    # A folder may have any name, but the model card in it still says what it holds.
    card = Path(name) / "README.md"
    lines = card.read_text("utf-8", "replace").splitlines() if card.is_file() else []
    titles = [line for line in lines if line.startswith(("# ", "base_model:"))]
    return known_prefixes([Path(name).name, *titles[:2]])
