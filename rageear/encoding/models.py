"""Which model a store takes, and what each model needs."""

from __future__ import annotations

import hashlib
import json
import math
import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from rageear import settings
from rageear.errors import ModelError

MULTILINGUAL_MODEL = "intfloat/multilingual-e5-large"
ENGLISH_MODEL = "intfloat/e5-small-v2"
DOWNLOAD_SIZES = {MULTILINGUAL_MODEL: "2.2 GB", ENGLISH_MODEL: "135 MB"}

# Families that were trained with prefixes but do not declare them in their configuration.
_SEARCH = "Represent this sentence for searching relevant passages: "
_PREFIXES = {
    r"\be5\b.*\binstruct\b": (
        "Instruct: Find lecture passages that teach what the student asks about\nQuery: ",
        "",
    ),
    r"\be5\b": ("query: ", "passage: "),
    r"\bbge-(small|base|large)-en\b|\bmxbai-embed-large\b": (_SEARCH, ""),
    r"\bnomic-embed-text\b": ("search_query: ", "search_document: "),
}

Backend = Literal["int8", "float32", "torch"]


@dataclass(frozen=True)
class ModelCard:
    """What the export found out about a model, so that using it needs no torch."""

    question_prefix: str
    passage_prefix: str
    max_tokens: int
    backend: Backend
    fingerprint: list[float]
    """The model's vector for one fixed sentence: it tells when a name has come to mean another."""

    def matches(self, fingerprint: list[float]) -> bool:
        same_size = len(fingerprint) == len(self.fingerprint)
        return same_size and math.dist(fingerprint, self.fingerprint) < 0.01

    def save(self, folder: Path) -> None:
        (folder / "card.json").write_text(json.dumps(asdict(self)), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> ModelCard:
        return cls(**json.loads((folder / "card.json").read_bytes()))


def is_english(language: str) -> bool:
    return language.lower().split("-")[0] == "en"


def default_model(languages: Iterable[str]) -> str:
    """The paper's model, or a far smaller one when every course is in English."""
    return ENGLISH_MODEL if all(map(is_english, languages)) else MULTILINGUAL_MODEL


def canonical_name(model: str) -> str:
    """A hub name as it is, and a folder as an absolute path, which works from any directory."""
    folder = Path(model).expanduser()
    if folder.is_dir():
        return str(folder.resolve())
    if not re.fullmatch(r"\w[\w.-]*(/[\w.-]+)?", model):
        raise ModelError(f'The model "{model}" is neither a folder nor a name on Hugging Face.')
    return model


def known_prefixes(names: Iterable[str]) -> tuple[str, str]:
    """The question and passage prefixes of the family that one of ``names`` belongs to."""
    spelled = [name.lower().replace("_", "-") for name in names]
    for family, prefixes in _PREFIXES.items():
        if any(re.search(family, name) for name in spelled):
            return prefixes
    return "", ""


def export_folder(model: str) -> Path:
    """Where the model's export is cached. A model folder whose files change is exported anew."""
    identity = [model]
    if Path(model).is_absolute():
        files = sorted(file for file in Path(model).rglob("*") if file.is_file())
        identity += [f"{file}:{file.stat().st_size}:{file.stat().st_mtime_ns}" for file in files]
    digest = hashlib.sha256("\n".join(identity).encode()).hexdigest()[:12]
    return settings.cache_folder() / "models" / f"{Path(model).name}-{digest}"
