"""Run an exported model with ONNX Runtime."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

Vectors = NDArray[np.float32]


def load_tokenizer(folder: Path) -> Tokenizer:
    tokenizer: Tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer


def unit(vector: Vectors) -> Vectors:
    return (vector / max(float(np.linalg.norm(vector)), 1e-12)).astype(np.float32)


class OnnxModel:
    """One text at a time: quantisation scales by the batch, so a batch would change the vector."""

    def __init__(self, folder: Path, *, threads: int) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 3
        # Once a text is done, the search needs the cores.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        self._session = onnxruntime.InferenceSession(
            folder / "model.onnx",
            options,
            providers=["CPUExecutionProvider"],
            # On a CPU the fused kernel takes twice as long as the two that it replaces.
            disabled_optimizers=["SkipLayerNormFusion"],
        )

    def embed(self, ids: Sequence[int]) -> Vectors:
        """The unit vector of one tokenised text. Safe to call from several threads."""
        return unit(self._session.run(None, {"ids": np.array([ids], dtype=np.int64)})[0][0])
