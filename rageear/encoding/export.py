"""Export a model to ONNX, as small as a check against the original allows.

This runs as ``python -m rageear.encoding.export MODEL FOLDER``, in a process of its own, so that
the caller never holds torch in memory.
"""

from __future__ import annotations

import logging
import shutil
import sys
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime.quantization import quantize_dynamic
from sentence_transformers import SentenceTransformer
from tokenizers import Tokenizer

from rageear.encoding import original
from rageear.encoding.models import Backend, ModelCard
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


def export(name: str, folder: Path) -> None:
    """Write the card, the tokenizer and the fastest faithful form of the model to ``folder``."""
    model = original.load(name, "cpu", attention="eager")
    tokenizer = getattr(model.tokenizer, "backend_tokenizer", model.tokenizer)
    if not isinstance(tokenizer, Tokenizer):
        raise ModelError(f'The model "{name}" has no tokenizer.json, which chunking needs.')
    tokenizer.save(str(folder / "tokenizer.json"))
    question, passage = original.prefixes(name, model)
    texts = [question + text for text in _QUESTIONS] + [passage + text for text in _PASSAGES]
    expected = np.concatenate(
        [
            model.encode(list(sample), prompt=prefix, normalize_embeddings=True)
            for prefix, sample in ((question, _QUESTIONS), (passage, _PASSAGES))
        ]
    )
    max_tokens = int(min(model.max_seq_length or 512, 8192))
    backend = _best_backend(model, folder, texts, expected, max_tokens)
    for other in {"int8", "float32"} - {backend}:
        shutil.rmtree(folder / other, ignore_errors=True)
    fingerprint = [round(float(value), 5) for value in expected[0]]
    ModelCard(question, passage, max_tokens, backend, fingerprint).save(folder)


def _best_backend(
    model: SentenceTransformer, folder: Path, texts: list[str], expected: Vectors, max_tokens: int
) -> Backend:
    tokenizer = load_tokenizer(folder)
    tokenizer.enable_truncation(max_tokens)
    tokens = [encoding.ids for encoding in tokenizer.encode_batch(texts)]
    backends: tuple[Backend, ...] = ("int8", "float32")
    try:
        _write_onnx(model, tokens[0], folder)
        for backend in backends:
            exported = OnnxModel(folder / backend, threads=1)
            if faithful(np.stack([exported.embed(ids) for ids in tokens]), expected):
                return backend
    except Exception as error:  # an architecture that ONNX cannot express still runs in torch
        print(f"The model cannot be exported to ONNX: {error}", file=sys.stderr)
    return "torch"


def _write_onnx(model: SentenceTransformer, ids: list[int], folder: Path) -> None:
    # A folder for each, since weights past 2 GB lie in files beside the graph.
    full, small = (folder / backend / "model.onnx" for backend in ("float32", "int8"))
    full.parent.mkdir()
    small.parent.mkdir()
    torch.onnx.export(
        Traceable(model).eval(),
        (torch.tensor([ids]),),
        str(full),
        input_names=["ids"],
        output_names=["vector"],
        dynamic_axes={"ids": {1: "tokens"}},
        opset_version=17,
        dynamo=False,
    )
    quantize_dynamic(
        full,
        small,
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
        export(sys.argv[1], Path(sys.argv[2]))
    except ModelError as refusal:
        (Path(sys.argv[2]) / "refusal.txt").write_text(str(refusal), encoding="utf-8")
        sys.exit(1)
