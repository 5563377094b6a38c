"""The model as sentence-transformers runs it. Importing this module imports torch."""

from __future__ import annotations

from pathlib import Path

from sentence_transformers import SentenceTransformer
from transformers.utils import logging as transformers_logging

from rageear.encoding.models import known_prefixes
from rageear.errors import ModelError


def load(model: str, device: str, *, attention: str | None = None) -> SentenceTransformer:
    """Load the model from disk if it is there, and download it otherwise."""
    transformers_logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    options = {"attn_implementation": attention} if attention else None
    failure: Exception | None = None
    for offline in (True, False):
        try:
            loaded: SentenceTransformer = SentenceTransformer(
                model, device=device, local_files_only=offline, model_kwargs=options
            )
        except Exception as error:  # the hub's client and each architecture raise their own kinds
            failure = error
        else:
            return loaded
    reason = str(failure).strip().splitlines()[0]
    raise ModelError(
        f'The model "{model}" could not be fetched or loaded: {reason}\n'
        "Check the name and the connection, or pass another model or a folder as --model."
    )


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
