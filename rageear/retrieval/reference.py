"""How a model sees academic text in general, so that a similarity can be called high or low.

``reference.tsv`` has model-written questions from all over a university, each with a line that
describes a course on it. Its last lines describe everyday matters, and have no question. The
vectors depend on the model alone, so they are kept with its export.
"""

import hashlib
import os
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from rageear.retrieval.arrays import Vectors

if TYPE_CHECKING:
    from rageear.encoding.encoder import Encoder

_TRANSLATIONS = (
    "la contabilità delle imprese",
    "¿Cómo sostienen las alas a un avión en el aire?",
    "Ich möchte in der Landwirtschaft arbeiten.",
    "人体の解剖",
    "Başka kültürlerde insanların nasıl yaşadığını merak ediyorum.",
)
"""Of the first questions in the file."""


class Reference:
    def __init__(self, vectors: Vectors, pairs: int) -> None:
        """``vectors`` are those of the translations, the questions and the descriptions."""
        ends = np.cumsum([len(_TRANSLATIONS), pairs])
        translations, questions, self.descriptions = np.split(vectors, ends)
        self.mean_question: Vectors = questions.mean(axis=0)
        self.mean_description: Vectors = self.descriptions[:pairs].mean(axis=0)
        self.unrelated = float(self.mean_question @ self.mean_description)
        """The mean similarity of a question with a description of anything."""
        self.between_questions = float(self.mean_question @ self.mean_question)
        lead = self.descriptions[:pairs] - self.mean_description
        leads = np.einsum("qd,pd->qp", questions, lead)
        self.unit = float(max(leads.diagonal().mean(), 2 * leads.std(), 1e-6))
        """How much more similar a question is with its own description, unless by mere chance."""
        self.is_multilingual = bool(
            np.vecdot(translations, lead[: len(translations)]).mean() > self.unit / 2
        )


@cache
def reference_of(encoder: Encoder) -> Reference:
    table = Path(__file__).with_suffix(".tsv").read_text("utf-8")
    name = hashlib.sha256(f"{_TRANSLATIONS}{table}".encode()).hexdigest()[:12]
    path = encoder.folder / f"reference-{name}.npy"
    first, descriptions = zip(*(line.split("\t") for line in table.splitlines()), strict=True)
    questions = list(filter(None, first))
    with suppress(OSError, ValueError, EOFError):
        return Reference(np.load(path), len(questions))
    asked = map(encoder.question, [*_TRANSLATIONS, *questions])
    vectors = np.stack([*asked, *encoder.passages(descriptions)])
    with suppress(OSError):  # the cache may be read-only
        np.save(draft := path.with_suffix(f".{os.getpid()}.npy"), vectors)
        draft.replace(path)
    return Reference(vectors, len(questions))
