"""Export a model of multilingual-e5-large's architecture, with random weights.

At 2.2 GB it is past what one ONNX file can hold, which no small model tests. This takes some
minutes and much memory, so it is not among the tests: ``python -m benchmarks.large_model``.
"""

import os
import tempfile
from pathlib import Path

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from transformers import AutoTokenizer, XLMRobertaConfig, XLMRobertaModel

from rageear.encoding.encoder import encoder_for

TEXTS = ["Le reti neurali imparano dagli esempi.", "递归函数调用自身。", "Prices rise. " * 100]


def random_model(folder):
    """Save it, and return its own vectors for the texts."""
    torch.manual_seed(0)
    tokenizer = AutoTokenizer.from_pretrained("FacebookAI/xlm-roberta-base")
    configuration = XLMRobertaConfig(
        vocab_size=len(tokenizer),
        hidden_size=1024,
        num_hidden_layers=24,
        num_attention_heads=16,
        intermediate_size=4096,
        max_position_embeddings=514,
        type_vocab_size=1,
    )
    XLMRobertaModel(configuration).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    model = SentenceTransformer(str(folder), device="cpu")
    return model.encode(TEXTS, prompt="passage: ", normalize_embeddings=True)


def main():
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["RAGEEAR_CACHE"] = scratch
        folder = Path(scratch, "multilingual-e5-large")
        expected = random_model(folder)
        encoder = encoder_for(str(folder))
        cosine = (np.array(list(encoder.passages(TEXTS))) * expected).sum(axis=1).min()
    print(
        f"Exported as {encoder.card.backend}; the least cosine with the original is {cosine:.4f}."
    )
    if encoder.card.backend == "torch" or cosine < 0.98:
        raise SystemExit(f"The export failed: {encoder.card.fallback or 'the cosine is too low'}.")


if __name__ == "__main__":
    main()
