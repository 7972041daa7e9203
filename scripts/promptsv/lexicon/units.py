"""The units of a free loop: words, syllables or phones, all from the lexicon's pronunciations."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, takewhile

from promptsv.lexicon.lexicon import Lexicon

type Unit = tuple[str, ...]

# Of ARPAbet, pinyin, SAMPA and the IPA.
_VOWEL_LETTERS = "aeiouæøœɐɑɒɔɘəɚɛɜɝɞɤɨɪɯɵɶʉʊʌʏ@{"  # noqa: RUF001
_STRESS_MARKS = "ˈˌ"
_TONAL = re.compile(r"[^\W\d]_?\d$")
_TONAL_SHARE = 0.25


def are_tonal(phones: Iterable[str]) -> bool:
    """Whether phones end in more numbers than there are degrees of stress."""
    return len({phone[-1] for phone in phones if _TONAL.search(phone)}) > len("012")


@dataclass(frozen=True)
class Splitter:
    """Cuts pronunciations into units of one kind: `words`, `syllables` or `phones`."""

    lexicon: Lexicon
    kind: str

    @cached_property
    def _vowels(self) -> set[str]:
        """The phones with a tone or stress number, or failing those, with a vowel's letter."""
        phones = self.lexicon.phones
        if len(tonal := set(filter(_TONAL.search, phones))) >= _TONAL_SHARE * len(phones):
            return tonal
        plain = {p: unicodedata.normalize("NFD", p.lower()).lstrip(_STRESS_MARKS) for p in phones}
        return {phone for phone, name in plain.items() if name.startswith(tuple(_VOWEL_LETTERS))}

    @cached_property
    def _onsets(self) -> set[Unit]:
        """The runs of consonants that a word can begin with."""
        ways = (way.split() for ways in self.lexicon.entries.values() for way in ways)
        return {(), *(tuple(takewhile(lambda p: p not in self._vowels, way)) for way in ways)}

    def split(self, pronunciation: Unit) -> list[Unit]:
        if self.kind == "phones":
            return [(phone,) for phone in pronunciation]
        return [pronunciation] if self.kind == "words" else self._syllables(pronunciation)

    def _syllables(self, phones: Unit) -> list[Unit]:
        """One for each vowel, with the longest onset that a word can have."""
        vowels = [place for place, phone in enumerate(phones) if phone in self._vowels]
        cuts = [
            next(c for c in range(left + 1, right + 1) if phones[c:right] in self._onsets)
            for left, right in pairwise(vowels)
        ]
        return [phones[start:stop] for start, stop in pairwise([0, *cuts, len(phones)])]
