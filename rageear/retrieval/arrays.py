"""The index's arrays on disk. They are mapped, not read, so all processes share one copy."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rageear.errors import StoreError

Vectors = NDArray[np.float32]
TextKeys = NDArray[np.uint64]
"""Hashes of texts. The vector of a text is looked up by its key."""


def load_array(path: Path) -> Any:
    try:
        return np.asarray(np.load(path, mmap_mode="r"))
    except (OSError, ValueError, EOFError) as error:
        raise damaged(path, error) from error


def damaged(path: Path, cause: Exception) -> StoreError:
    return StoreError(f"{path} is damaged or missing ({cause}). Run `rageear check --repair`.")
