"""Export a model to ONNX, as small as a check against the original allows.

This runs as ``python -m rageear.encoding.export MODEL REVISION FOLDER``, in a process of its own,
so that the caller never holds torch in memory.
"""

import logging
import shutil
import sys
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime.quantization import quantize_dynamic
from sentence_transformers import SentenceTransformer
from tokenizers import Tokenizer

from rageear.encoding import original
from rageear.encoding.models import Backend, ModelCard, Task, first_line
from rageear.encoding.onnx_model import OnnxModel, Vectors, load_tokenizer
from rageear.encoding.traceable import Traceable
from rageear.errors import ModelError

_LEAST_COSINE = 0.98
_LEAST_CORRELATION = 0.98
_QUESTIONS = (
    "how do computers learn from examples?",
    "Roman history",
    "I would like to understand why prices rise, and what a central bank can do about it.",
    "eigenvalues",
    "génétique et évolution",
)
_PASSAGES = (
    "Today we look at how a program can learn a rule from labelled examples.",
    "So Augustus keeps the Senate, keeps the consuls, and quietly keeps all the legions too.",
    "If the bank raises its rate, borrowing gets dearer, people spend less, and prices cool off.",
    "OK, A times x is lambda times x. The matrix stretches this vector; it does not turn it.",
    "Une mutation change une seule base, et la sélection naturelle fait le reste.",
    "今天我们讨论海洋如何储存热量。",
    "Any questions before the break? No? Then hand in the problem set, and we go on at ten. " * 5,
)
_SAMPLES: dict[Task, tuple[str, ...]] = {
    "query": _QUESTIONS,
    # The last is longer than the window of a model that attends only to nearby tokens.
    "document": (*_PASSAGES, " ".join(_PASSAGES[:5] * 8)),
}


@dataclass(frozen=True)
class _Side:
    """How the model takes questions, or passages, and what it makes of their sample."""

    task: Task
    prefix: str
    max_tokens: int
    folder: Path
    tokens: list[list[int]]
    expected: Vectors


def export(name: str, revision: str | None, folder: Path) -> None:
    """Write the card, the tokenizer and the fastest faithful form of the model to ``folder``."""
    model = original.load(name, revision, attention="eager")
    question, passage = original.prefixes(name, model)
    fingerprints = original.fingerprints(model, question, passage)
    skips_prefix = not all(getattr(module, "include_prompt", True) for module in model.modules())
    question_graph = "query" if original.has_routes(model) or skips_prefix else "document"
    sides = [
        _side(name, model, "query", question, folder / question_graph),
        _side(name, model, "document", passage, folder / "document"),
    ]
    backend, fallback = _best_backend(model, sides)
    for side in sides:
        for other in {"int8", "float32"} - {backend}:
            shutil.rmtree(side.folder / other, ignore_errors=True)
    if backend == "torch":  # a copy, so that this export too needs neither the hub nor its cache
        model.save(str(folder / backend), create_model_card=False)
    max_tokens = {side.task: side.max_tokens for side in sides}
    graphs = {side.task: side.folder.name for side in sides}
    card = ModelCard(
        revision, question, passage, max_tokens, graphs, backend, fallback, *fingerprints
    )
    card.save(folder)


def _side(name: str, model: SentenceTransformer, task: Task, prefix: str, folder: Path) -> _Side:
    """Also writes the side's tokenizer to ``folder``."""
    module = original.input_module(model, task)
    tokenizer = getattr(module.tokenizer, "backend_tokenizer", module.tokenizer)
    if not isinstance(tokenizer, Tokenizer):
        raise ModelError(f'The model "{name}" has no tokenizer.json, which chunking needs.')
    folder.mkdir(exist_ok=True)
    tokenizer.save(str(folder / "tokenizer.json"))
    limit = getattr(module, f"{task}_length", None) or getattr(module, "max_seq_length", None)
    max_tokens = int(min(limit or 512, 8192))
    tokenizer = load_tokenizer(folder)
    tokenizer.enable_truncation(max_tokens)
    tokens = [tokenizer.encode(prefix + text).ids for text in _SAMPLES[task]]
    # One at a time, since padding all to the longest would take much memory.
    expected = [original.embed(model, task, prefix, [text])[0] for text in _SAMPLES[task]]
    return _Side(task, prefix, max_tokens, folder, tokens, np.stack(expected))


def _best_backend(model: SentenceTransformer, sides: list[_Side]) -> tuple[Backend, str]:
    """The first form that passes the check, and why the one before it did not."""
    graphs = {side.folder: side for side in sides}.values()
    try:
        for side in graphs:
            _trace(model, side)
    except Exception as error:  # an architecture that ONNX cannot express still runs in torch
        return "torch", f"exporting it to ONNX failed ({first_line(error)})"
    backends: tuple[Backend, ...] = ("int8", "float32")
    fallback = ""
    for backend in backends:
        try:
            if backend == "int8":
                for side in graphs:
                    _quantise(side.folder)
            actual = np.concatenate([_embed_sample(side, backend) for side in sides])
            if faithful(actual, np.concatenate([side.expected for side in sides])):
                return backend, fallback
            fallback = f"its {backend} export does not give the original's vectors"
        except Exception as error:  # ONNX Runtime raises its own kinds
            fallback = f"its {backend} export does not run ({first_line(error)})"
    return "torch", fallback


def _embed_sample(side: _Side, backend: Backend) -> Vectors:
    exported = OnnxModel(side.folder / backend, threads=1)
    return np.stack([exported.embed(ids) for ids in side.tokens])


def _trace(model: SentenceTransformer, side: _Side) -> None:
    # A folder for each form, since weights past 2 GB lie in files beside the graph.
    (side.folder / "float32").mkdir()
    torch.onnx.export(
        Traceable(model, side.task, side.prefix).eval(),
        (torch.tensor(side.tokens[:1]),),
        str(side.folder / "float32/model.onnx"),
        input_names=["ids"],
        output_names=["vector"],
        dynamic_axes={"ids": {1: "tokens"}},
        opset_version=17,
        dynamo=False,
    )


def _quantise(folder: Path) -> None:
    (folder / "int8").mkdir()
    quantize_dynamic(
        folder / "float32/model.onnx",
        folder / "int8/model.onnx",
        op_types_to_quantize=["MatMul"],
        per_channel=True,
        reduce_range=True,  # without VNNI, full-range weights overflow the 16-bit sums
        use_external_data_format=True,
        extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},  # of what attention returns
    )


def faithful(actual: Vectors, expected: Vectors) -> bool:
    """Whether the vectors, and the pattern of similarities between them, are the original's.

    Cosines alone would not do: some models place all texts so close that any vector passes.
    """
    pairs = np.triu_indices(len(expected), k=1)
    pattern = np.corrcoef((actual @ actual.T)[pairs], (expected @ expected.T)[pairs])[0, 1]
    cosines = (actual * expected).sum(axis=1)
    return bool(cosines.min() >= _LEAST_COSINE and pattern >= _LEAST_CORRELATION)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    try:
        export(sys.argv[1], sys.argv[2] or None, Path(sys.argv[3]))
    except ModelError as refusal:
        (Path(sys.argv[3]) / "refusal.txt").write_text(str(refusal), encoding="utf-8")
        sys.exit(1)
