"""From a text to the pronunciations that Kaldi's graphs are built from."""

from collections.abc import Iterable
from contextlib import suppress

from kaldi_local.phones import Spelling
from promptsv.inputs.lexicon import Lexicon, UnknownWord


def spell(lexicon: Lexicon, text: str) -> Spelling:
    return [lexicon.pronunciations(word) for word in lexicon.words(text)]


def spell_transcripts(
    lexicon: Lexicon, texts: Iterable[tuple[int, str | None]]
) -> dict[int, Spelling]:
    """The spelling of each transcript that has one. The check lists the others."""
    spellings = {}
    for key, text in texts:
        with suppress(UnknownWord):
            if spelling := spell(lexicon, text or ""):
                spellings[key] = spelling
    return spellings
