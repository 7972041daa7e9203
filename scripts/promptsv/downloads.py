"""Where downloaded corpora and models are kept."""

import os
from pathlib import Path


def downloads_folder() -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "promptsv"
    return Path(os.environ.get("PROMPTSV_DOWNLOADS") or cache).absolute()
