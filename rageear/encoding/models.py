"""Which model a store takes, and what each model needs."""

import json
import math
import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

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
Task = Literal["query", "document"]
"""What sentence-transformers calls a question and a passage."""


@dataclass(frozen=True)
class ModelCard:
    """What the export found out about a model, so that using it needs no torch."""

    revision: str | None
    """The commit on the hub; None for a folder."""
    question_prefix: str
    passage_prefix: str
    max_tokens: dict[Task, int]
    graphs: dict[Task, str]
    """The subfolder with each task's tokenizer and ONNX graph. Most models need only one."""
    backend: Backend
    fallback: str
    """Why the backend is not int8."""
    fingerprint: list[float]
    """The sum of the vectors of a fixed question and passage: it changes if either side does."""
    question_fingerprint: list[float]
    """The question's vector alone, which is what stores from 0.2.0 and before hold.

    Empty for a model with routes, since those releases sent all text down one route.
    """

    def matches(self, fingerprint: list[float], revision: str | None = None) -> bool:
        """Whether this is the model of a store with that fingerprint and pinned revision."""
        known = [self.fingerprint]
        if revision in {None, self.revision}:  # another may differ in its passages alone
            known.append(self.question_fingerprint)
        return any(
            0 < len(own) == len(fingerprint) and math.dist(own, fingerprint) < 0.01 for own in known
        )

    def save(self, folder: Path) -> None:
        (folder / "card.json").write_text(json.dumps(asdict(self)), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> ModelCard:
        return cls(**json.loads((folder / "card.json").read_bytes()))


def is_english(language: str) -> bool:
    return language.lower().split("-")[0] == "en"


def default_model(languages: Iterable[str]) -> str:
    """The paper's model, or a far smaller one when no course is known to be in another language."""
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


def is_folder(model: str) -> bool:
    """Whether a canonical name is a folder's."""
    return Path(model).is_absolute()


def first_line(error: BaseException) -> str:
    """The cause that a library's error gives, without its pages of advice."""
    return str(error).strip().partition("\n")[0] or type(error).__name__
