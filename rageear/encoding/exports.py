"""The cache of exported models: a folder for each model, and in it one for each revision."""

import hashlib
import logging
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from rageear import settings
from rageear.encoding.models import DOWNLOAD_SIZES, ModelCard, first_line, is_folder
from rageear.errors import ModelError

log = logging.getLogger(__name__)

EXPORTER_VERSION = 2
"""Raise this with any change to what an export holds, so that no earlier export is used."""


def exported(model: str, revision: str | None) -> Path:
    """The folder with the export of a hub model's revision, or of a model folder as it is now."""
    folder = _home(model) / _digest(_files(model) if is_folder(model) else [str(revision)])
    if not folder.is_dir():
        _export(model, revision, folder)
    return folder


def default_revision(model: str) -> str | None:
    """The one last exported here, which needs no network; else the hub's; else a downloaded one."""
    if is_folder(model):
        return None
    if revisions := _exported_revisions(model):
        return revisions[0]
    from rageear.encoding import hub

    try:
        return hub.latest_revision(model)
    except ModelError:
        if revisions := hub.downloaded_revisions(model):
            return revisions[0]
        raise


def newest_revision(model: str, fallback: str | None) -> str | None:
    """The hub's present revision or, if the hub does not answer, ``fallback`` or the default."""
    if is_folder(model):
        return None
    from rageear.encoding import hub

    try:
        return hub.latest_revision(model)
    except ModelError as error:
        revision = fallback or default_revision(model)
        log.warning(
            "The hub could not say whether %s has a newer revision than %s: %s",
            model,
            revision,
            first_line(error.__cause__ or error),
        )
        return revision


def revisions_to_try(model: str, pinned: str | None) -> Iterator[str | None]:
    """Where to look for a store's model: the pinned revision, then the others, cheapest first.

    Others are needed by a store that pins none, and when the hub has dropped the pinned one.
    """
    if pinned or is_folder(model):
        yield pinned
    if not is_folder(model):
        yield from _exported_revisions(model)
        from rageear.encoding import hub

        yield from hub.downloaded_revisions(model)
        yield hub.latest_revision(model)


def _home(model: str) -> Path:
    name = f"{Path(model).name}-v{EXPORTER_VERSION}-{_digest([model])}"
    return settings.cache_folder() / "models" / name


def _digest(lines: list[str]) -> str:
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:12]


def _files(folder: str) -> list[str]:
    files = sorted(file for file in Path(folder).rglob("*") if file.is_file())
    return [f"{file}:{file.stat().st_size}:{file.stat().st_mtime_ns}" for file in files]


def _exported_revisions(model: str) -> list[str]:
    cards = sorted(_home(model).glob("*/card.json"), key=lambda card: -card.stat().st_mtime)
    return [str(ModelCard.load(card.parent).revision) for card in cards]


def _export(model: str, revision: str | None, folder: Path) -> None:
    """The folder appears whole or not at all."""
    size = f" (a download of {DOWNLOAD_SIZES[model]})" if model in DOWNLOAD_SIZES else ""
    log.info("Fetching and preparing %s%s. This happens once.", model, size)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch) / "export"
        draft.mkdir()
        command = [sys.executable, "-P", "-m", "rageear.encoding.export"]
        command += [model, revision or "", str(draft)]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if (draft / "refusal.txt").exists():
            raise ModelError((draft / "refusal.txt").read_text(encoding="utf-8"))
        if done.returncode:
            cause = done.stderr.strip().rpartition("\n")[2] or "out of memory, perhaps"
            raise ModelError(f'Preparing the model "{model}" failed: {cause}')
        try:
            draft.rename(folder)
        except OSError:
            if not folder.is_dir():  # otherwise another process finished first
                raise
    if (card := ModelCard.load(folder)).backend == "float32":
        log.warning("%s runs in float32, which is slower than 8 bits: %s", model, card.fallback)
