"""The examples of the docs, so that tests run what users read."""

import re
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"


def example(page, words):
    """The one fenced block of a page that holds these words."""
    blocks = re.findall(r"```\w+\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)
    (block,) = [block for block in blocks if words in block]
    return block.replace("\\\n", "")
