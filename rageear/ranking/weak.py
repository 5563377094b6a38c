"""Thresholds for telling a weak match from a good one.

They come from probes: questions that no university teaches. A good match must score higher than
nearly all the probes do in the same store.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from rageear.ranking.aggregate import Floats

PROBES = (
    "folding fitted sheets",
    "I need to get a wine stain out of my carpet.",
    "cheap hotels near the airport",
    "Where did I leave my umbrella?",
    "ironing shirts",
    "My neighbour's parrot squawks all night, and I would like it to stop.",
    "pickled onions",
    "What time does the laundrette close on Sundays?",
    "I would like to learn to juggle on a unicycle.",
    "wrapping birthday presents",
    "how do I sharpen ice skates",
    "My suitcase has a broken zip. I also need a new raincoat.",
    "tomorrow's horoscope",
    "I want to build a sandcastle with my nephew.",
    "defrosting the freezer",
    "Which curtains go with a beige sofa?",
    "lost cloakroom ticket",
    "I'd love to get good at darts and table football.",
    "polishing leather boots",
    "how to pitch a tent in the rain",
    "Can somebody water my cactus while I am away?",
    "karaoke night",
    "I am looking for a costume for a fancy-dress party.",
    "hanging wallpaper",
    "why does my toaster keep burning the crumpets",
    "I collect fridge magnets and would like to swap some.",
    "hamster cage bedding",
    "Help me choose a mattress and some pillows.",
    "good morning",
    "never mind",
    "mmm hmm okay",
    "vrk plomft zzyx",
)

HITS = 10
"""A match is judged by this many nearest chunks."""
_WEIGHTS = np.arange(1, HITS + 1) ** -0.5
_IGNORED_PROBES = 2
"""This many of the best-scoring probes are ignored, as a catalogue may happen to teach them."""


class Calibration(NamedTuple):
    """A version's scale of similarities, and three thresholds. A good match exceeds any one."""

    spread: float = 1
    """The standard deviation of a question's similarities with the store's texts."""
    similarity: float = 0
    """The threshold for the nearest chunks' similarity, which also works across languages."""
    agreement: float = 0
    """The threshold for how well those chunks' lessons match the question's exact words."""
    description: float = 0
    """The threshold for the similarity of a course that has only its description."""


def top_mean(of_hits: Floats) -> float:
    """The mean of a value over the nearest chunks, the first counting most."""
    weights = _WEIGHTS[: len(of_hits)]
    return float(of_hits[:HITS] @ weights / weights.sum()) if len(of_hits) else 0


def threshold(of_probes: Iterable[float]) -> float:
    """The value that a good match must exceed, given the value of each probe."""
    return sorted(of_probes)[-1 - _IGNORED_PROBES]
