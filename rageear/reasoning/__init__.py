"""OWL 2 RL reasoning: the graphs of inferred triples, kept current as the data changes."""

from rageear.reasoning.inference import infer

__all__ = ["infer"]
