"""A model in the shape in which it is traced to ONNX. Importing this module imports torch."""

from __future__ import annotations

from functools import partial
from typing import Any

import torch
from sentence_transformers import SentenceTransformer

_PLAIN_ATTENTION = {"BertSelfAttention", "RobertaSelfAttention", "XLMRobertaSelfAttention"}
"""Those with no rotation, bias or window."""


class Traceable(torch.nn.Module):
    """The model with its pooling, for one text: with no padding, it needs no attention mask.

    It changes ``model``, which is good for nothing else afterwards.
    """

    def __init__(self, model: SentenceTransformer) -> None:
        super().__init__()
        self.model = model
        for module in model.modules():
            if type(module).__name__ in _PLAIN_ATTENTION and not module.is_decoder:
                module.forward = partial(_attend, module)

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        vector: torch.Tensor = self.model({"input_ids": ids})["sentence_embedding"]
        return vector


def _attend(layer: Any, states: torch.Tensor, *_: Any, **__: Any) -> tuple[torch.Tensor, None]:
    projections = layer.query(states), layer.key(states), layer.value(states)
    return _Attention.apply(*projections, layer.num_attention_heads), None  # type: ignore[no-untyped-call]


class _Attention(torch.autograd.Function):
    """Traces to one operator of ONNX Runtime. The twenty that it replaces slow a short text."""

    @staticmethod
    def forward(
        _: Any, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, heads: int
    ) -> torch.Tensor:
        q, k, v = (torch.unflatten(x, -1, (heads, -1)).transpose(1, 2) for x in (query, key, value))
        return torch.nn.functional.scaled_dot_product_attention(q, k, v).transpose(1, 2).flatten(2)

    @staticmethod
    def symbolic(graph: Any, query: Any, key: Any, value: Any, heads: int) -> Any:
        name = "com.microsoft::MultiHeadAttention"
        return graph.op(name, query, key, value, num_heads_i=heads).setType(query.type())
