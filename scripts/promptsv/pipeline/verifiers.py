"""Voiceprints need the verifier that made them, so each one is kept until the user deletes it."""

import shutil
from pathlib import Path

from promptsv.pipeline.stamps import digest
from promptsv.verifier.folder import MANIFEST, identity_of, read_manifest


def keep_verifier(folder: Path, archive: Path) -> Path:
    """Copies its own files, and no store of voiceprints that a user has put among them."""
    manifest = read_manifest(folder)
    kept = archive.absolute() / f"{identity_of(manifest)[:12]}-{digest(manifest)[:6]}"
    if not kept.exists():
        shutil.rmtree(partial := archive / ".partial", ignore_errors=True)
        for name in [*manifest["files"], MANIFEST]:
            (partial / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(folder / name, partial / name)
        partial.rename(kept)
    return kept
