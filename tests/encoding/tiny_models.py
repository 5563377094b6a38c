"""Real architectures with few, random weights, saved as sentence-transformers saves them."""

import json
import string
import tempfile

import numpy as np
import torch
import transformers
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer import modules
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from rageear.store import checksums

PROMPTS = {"query": "ask ", "document": "told "}
QUESTION = "why do volcanoes erupt?"
PASSAGES = ["Magma rises.", "Bach wrote a fugue in four voices for the organ. " * 4]


def tokenizer(letters=string.ascii_lowercase):
    pieces = ["[PAD]", "[UNK]", *letters, *(f"##{letter}" for letter in letters)]
    made = Tokenizer(models.WordPiece({p: n for n, p in enumerate(pieces)}, unk_token="[UNK]"))
    made.normalizer = normalizers.Lowercase()
    made.pre_tokenizer = pre_tokenizers.Whitespace()
    return made


def transformer(seed, kind="bert", letters=string.ascii_lowercase, **options):
    torch.manual_seed(seed)
    configuration = transformers.AutoConfig.for_model(
        kind,
        vocab_size=64,
        hidden_size=32,
        intermediate_size=64,
        num_hidden_layers=2,
        num_attention_heads=2,
        max_position_embeddings=256,
        initializer_range=0.1,
        pad_token_id=0,
        **options,
    )
    with tempfile.TemporaryDirectory() as folder:
        transformers.AutoModel.from_config(configuration).save_pretrained(folder)
        transformers.PreTrainedTokenizerFast(
            tokenizer_object=tokenizer(letters), pad_token="[PAD]", model_max_length=256
        ).save_pretrained(folder)
        return modules.Transformer(folder)


def model_of(*layers, prompts=PROMPTS):
    return SentenceTransformer(modules=list(layers), prompts=dict(prompts), device="cpu")


def bert(seed=0, prompts=PROMPTS, **pooling):
    """Its pooling and prompts are not what sentence-transformers assumes without them."""
    return model_of(transformer(seed), modules.Pooling(32, "max", **pooling), prompts=prompts)


def qwen3():
    layers = transformer(0, "qwen3", num_key_value_heads=1, head_dim=16)
    return model_of(layers, modules.Pooling(32, "lasttoken"))


def embedding_gemma():
    layers = transformer(
        0,
        "gemma3_text",
        num_key_value_heads=1,
        head_dim=16,
        use_bidirectional_attention=True,
        sliding_window=96,
        layer_types=["sliding_attention", "full_attention"],
    )
    return model_of(layers, modules.Pooling(32), modules.Dense(32, 24), modules.Normalize())


def router(default_route="document"):
    """Each route has its own weights and its own tokenizer."""
    questions = [transformer(1, letters=string.ascii_lowercase[::-1]), modules.Pooling(32, "max")]
    passages = [transformer(2), modules.Pooling(32, "max")]
    return model_of(modules.Router.for_query_document(questions, passages, default_route))


def static():
    """Takes its tokens in a shape that the export does not have."""
    torch.manual_seed(0)
    return model_of(modules.StaticEmbedding(tokenizer(), embedding_dim=32))


def save(model, folder):
    model.save(str(folder), create_model_card=False)
    return str(folder)


def least_cosine(model, question, passages):
    """Between our vectors for ``QUESTION`` and ``PASSAGES``, and the model's own."""
    theirs = np.vstack(
        [
            model.encode_query([QUESTION], normalize_embeddings=True),
            model.encode_document(PASSAGES, normalize_embeddings=True),
        ]
    )
    return (np.array([question, *passages]) * theirs).sum(axis=1).min()


def as_made_by_an_earlier_release(store, model):
    """Those pinned no revision, and kept one question's vector, made on the default route."""
    (path,) = store.glob("versions/*/manifest.json")
    fields = json.loads(path.read_text())
    fields.pop("revision", None)
    question = "how do computers learn from examples?"
    vector = model.encode(question, prompt=PROMPTS["query"], normalize_embeddings=True)
    path.write_text(json.dumps(fields | {"fingerprint": vector.tolist()}))
    checksums.save(path.parent, {})
