"""A model's revisions, on Hugging Face and in its client's cache. A warm start needs neither."""

import json
import posixpath
from functools import partial
from pathlib import Path

import huggingface_hub
from huggingface_hub import constants
from huggingface_hub.errors import DryRunError
from huggingface_hub.utils.tqdm import disable_progress_bars

from rageear.encoding.models import first_line, known_prefixes
from rageear.errors import ModelError

_ANSWER_SECONDS = 10
_CONFIGURATION = ["*.json", "*.txt", "*.model", "*.jinja"]
_OTHER_RUNTIMES = ["onnx/*", "openvino/*", "coreml/*"]
_TRANSFORMER_FILES = ["sentence_bert_config.json", "tokenizer_config.json", "tokenizer.json"]

# A setting that means "wait for ever" overflows the poll with which the client connects.
constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, 24 * 60 * 60)


def latest_revision(model: str) -> str:
    """The commit that the model's main branch is at now."""
    try:
        return str(huggingface_hub.model_info(model, timeout=_ANSWER_SECONDS).sha)
    except Exception as error:  # the client and its transport each raise their own kinds
        raise not_fetched(model, first_line(error)) from error


def downloaded_revisions(model: str) -> list[str]:
    """Those in the client's cache, whole or in part: its main branch, then the newest first."""
    folder = Path(constants.HF_HUB_CACHE, "--".join(["models", *model.split("/")]))
    main = [ref.read_text(encoding="utf-8").strip() for ref in folder.glob("refs/main")]
    snapshots = sorted(
        folder.glob("snapshots/*"), key=lambda path: (path.name not in main, -path.stat().st_mtime)
    )
    return [snapshot.name for snapshot in snapshots]


def fetch_configuration(model: str, revision: str) -> None:
    """Put all of a revision's configuration and vocabulary in the cache, or raise.

    sentence-transformers takes a file that it cannot get for one that the model does not have, and
    goes on with mean pooling or without prompts. It does notice missing weights.
    """
    disable_progress_bars()
    download = partial(
        huggingface_hub.snapshot_download,
        model,
        revision=revision,
        allow_patterns=_CONFIGURATION,
        ignore_patterns=_OTHER_RUNTIMES,
    )
    try:
        download()
        # Without the hub or a cached list of the files, that took the cache for complete.
        if unknown := _unknown_files(model, revision):
            download(dry_run=True)  # raises if there is no such list
    except DryRunError as error:
        reason = f"its cached copy lacks {' and '.join(unknown)}, and the hub does not answer."
        raise not_fetched(model, reason) from error
    except Exception as error:
        raise not_fetched(model, first_line(error)) from error


def not_fetched(model: str, reason: str) -> ModelError:
    return ModelError(
        f'The model "{model}" could not be fetched: {reason}\n'
        "Check the name and the connection, or pass another model or a folder as --model."
    )


def _unknown_files(model: str, revision: str) -> list[str]:
    """Of the files whose loss goes unnoticed, those neither cached nor known not to exist."""
    cached = partial(huggingface_hub.try_to_load_from_cache, model, revision=revision)
    files = ["modules.json"]
    if not any(known_prefixes([Path(model).name])):
        files.append("config_sentence_transformers.json")
    if isinstance(modules := cached("modules.json"), str):
        for module in json.loads(Path(modules).read_bytes()):
            if module["type"].endswith(".Transformer"):
                files += [posixpath.join(module["path"], file) for file in _TRANSFORMER_FILES]
    return [file for file in files if cached(file) is None]
