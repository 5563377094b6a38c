"""A model in the shape in which it is traced to ONNX. Importing this module imports torch."""

from functools import partial
from typing import Any

import torch
from sentence_transformers import SentenceTransformer

from rageear.encoding.models import Task

_PLAIN_ATTENTION = {"BertSelfAttention", "RobertaSelfAttention", "XLMRobertaSelfAttention"}
"""Those with no rotation, bias or window."""


class Traceable(torch.nn.Module):
    """The model with its pooling, for one text of ``task`` that begins with ``prefix``.

    It changes the attention of ``model``, which is then right only for text without padding.
    """

    def __init__(self, model: SentenceTransformer, task: Task, prefix: str) -> None:
        super().__init__()
        self.model = model
        self._task = task
        # What does not depend on the text, such as the length of a prefix that pooling leaves out.
        features = model.preprocess(["text"], prompt=prefix, task=task)
        self._constants = {k: v for k, v in features.items() if not torch.is_tensor(v)}
        for module in model.modules():
            if type(module).__name__ in _PLAIN_ATTENTION and not module.is_decoder:
                module.forward = partial(_attend, module)

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        # Nothing is padded, but without a mask Qwen3 and Gemma derive one in untraceable ways.
        features = self._constants | {"input_ids": ids, "attention_mask": torch.ones_like(ids)}
        vector: torch.Tensor = self.model(features, task=self._task)["sentence_embedding"]
        return vector[:, : self.model.truncate_dim]


def _attend(layer: Any, states: torch.Tensor, *_: Any, **__: Any) -> tuple[torch.Tensor, None]:
    """One product gives all three projections, so that a short text waits for its threads once."""
    parts = layer.query, layer.key, layer.value
    weight, bias = (torch.cat([getattr(p, name) for p in parts]) for name in ("weight", "bias"))
    projections = torch.split(
        torch.nn.functional.linear(states, weight, bias), parts[0].out_features, -1
    )
    return _Attention.apply(*projections, layer.num_attention_heads), None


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
