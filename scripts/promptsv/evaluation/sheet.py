"""A figure of a paper's width: square axes, a title, and a legend that hides nothing.

It is made of plain lines and texts. Matplotlib's own axes and legends take twice as long to draw.
"""

import logging
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, findSystemFonts, fontManager, get_font
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.textpath import text_to_path
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Affine2D, Bbox, TransformedBbox
from numpy.typing import ArrayLike

from promptsv.evaluation.plots import DetSettings, LineStyle

type Ticks = Sequence[tuple[str, float]]  # each text, and its place
type Entries = Sequence[tuple[str, LineStyle]]

# In inches, for one column and for two: 80 mm and 170 mm fit Interspeech's and IEEE's templates.
_WIDTHS, _SIDES = {1: 3.15, 2: 6.69}, {1: 2.6, 2: 3.7}
_LEFT, _GAP, _ROW, _SAMPLE = 0.45, 0.05, 0.14, 0.3
_RC: dict[Any, Any] = {
    "lines.linewidth": 1.1,
    "lines.markersize": 4,
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "text.hinting": "none",  # which is quicker, and gives a PNG the widths of the PDF
    "text.parse_math": False,  # users' names are text, dollar signs included
}

round_ticks = MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values


def _font_files() -> Iterator[str]:
    """Matplotlib's own come first, and STIX matches most papers' Times. TrueType embeds best."""
    yield from map(findfont, ["STIXGeneral", "DejaVu Sans"])
    yield from sorted(findSystemFonts(), key=lambda path: ("truetype" not in path, path))


@contextmanager
def drawing(text: str) -> Iterator[None]:
    """Sheets are made within this, with fonts that have the letters of `text`."""
    families, missing = [], {ord(letter) for letter in f"0{text}" if not letter.isspace()}
    for path in _font_files():
        with suppress(OSError, RuntimeError):  # damaged, or of bitmaps
            if found := missing & (font := get_font(path)).get_charmap().keys():
                fontManager.addfont(path)  # Its cache lacks a font that was installed since.
                families.append(font.family_name)
                if not (missing := missing - found):
                    break
    if missing:
        logging.getLogger(__name__).warning(
            "The plots show boxes for %s. Install a font that has these (fonts-noto-cjk, or else "
            "fonts-noto-core) and draw again (in a run: --forcerun write_report), or give labels.",
            "".join(map(chr, sorted(missing)[:20])),
        )
    with matplotlib.rc_context(_RC | {"font.family": families}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


@cache
def _width(text: str, size: int = 8) -> float:
    points, *_ = text_to_path.get_text_width_height_descent(text, FontProperties(size=size), False)
    return points / 72


def _wrapped(text: str, room: float, size: int = 8) -> list[str]:
    ways = (textwrap.wrap(text, n, break_on_hyphens=False) for n in range(len(text), 0, -1))
    return next((rows for rows in ways if all(_width(row, size) <= room for row in rows)), [])


class Sheet:
    """Lengths are in inches, from the lower left corner of the axes."""

    def __init__(self, settings: DetSettings) -> None:
        self.settings, self.side = settings, _SIDES[settings.columns]
        self._figure = Figure((self.side, self.side))  # What is saved is a larger box around it.
        self._inches = Affine2D().scale(1 / self.side) + self._figure.transFigure
        self._bottom = 0.0

    def line(self, x: ArrayLike, y: ArrayLike, start: Any = None, **style: Any) -> None:
        """Given a `start`, it shows only between that point and the upper right corner."""
        box = (
            None if start is None else TransformedBbox(Bbox([start, [self.side] * 2]), self._inches)
        )
        self._figure.add_artist(Line2D(x, y, transform=self._inches, clip_box=box, **style))

    def _text(self, x: float, y: float, text: str, size: int = 8, **place: Any) -> None:
        self._figure.text(x, y, text, size=size, transform=self._inches, **place)

    def axes(self, x_label: str, x_ticks: Ticks, y_label: str, y_ticks: Ticks) -> None:
        side, label, lifted = self.side, self.settings.label, (np.nan, np.nan)
        grid = [[(x, 0), (x, side), lifted] for _, x in x_ticks]
        grid += [[(0, y), (side, y), lifted] for _, y in y_ticks]
        self.line(*np.vstack(grid).T, color="0.88", linewidth=0.4, zorder=0)
        self.line([0, side, side, 0, 0], [0, 0, side, side, 0], color="0", linewidth=0.8, zorder=1)
        spans = sorted((x, _width(text) / 2) for text, x in x_ticks)
        is_crowded = any(x + half > next_x - its for (x, half), (next_x, its) in pairwise(spans))
        for text, x in x_ticks:
            self._text(x, -_GAP, text, ha="center", va="top", rotation=90 * is_crowded)
        for text, y in y_ticks:  # The lowest stays clear of the other axis's.
            self._text(-_GAP, max(y, _GAP), text, ha="right", va="center_baseline")
        below = -2 * _GAP - (2 * max(half for _, half in spans) if is_crowded else 2 * _GAP)
        self._text(side / 2, below, label(x_label), 9, ha="center", va="top")
        self._text(-0.3, side / 2, label(y_label), 9, rotation=90, ha="right", va="center")
        self._bottom = below - _ROW - _GAP / 2

    def save(self, stem: Path, names: Sequence[str], legend: Entries, key: Entries = ()) -> None:
        """As PNG and PDF. `names` make the title, and `key` stands in a row above the axes."""
        width, right, top = _WIDTHS[self.settings.columns], self.side, self.side + _GAP
        left = self._place_legend(legend, width)
        for text, style in reversed(key):
            self._text(right, top + _GAP / 2, text, ha="right")
            right -= _width(text) + 4 * _GAP
            self.line([right + 2 * _GAP], [top + 1.2 * _GAP], **style)
        top += _ROW * bool(key)
        subject = ", ".join(self.settings.label(name) for name in names if name)
        title = subject if self.settings.title is None else self.settings.title
        for row in reversed(_wrapped(title.replace("{subject}", subject), self.side + _GAP, 9)):
            self._text(self.side / 2, top + _GAP, row, 9, ha="center")
            top += _ROW
        page = Bbox.from_extents(left, self._bottom, left + width, top + _GAP)
        self._figure.savefig(f"{stem}.png", bbox_inches=page, dpi=self.settings.dpi)
        self._figure.savefig(f"{stem}.pdf", bbox_inches=page, metadata={"CreationDate": None})

    def _place_legend(self, entries: Entries, width: float) -> float:
        """In the upper right corner if that is free, or else below; beside axes of two columns.

        Returns where the page begins.
        """
        side, wide = self.side, _SAMPLE + max(_width(label) for label, _ in entries)
        if self.settings.columns == 2:
            self._column(entries, side + 2 * _GAP, side, room := width - _LEFT - side - 3 * _GAP)
            return -_LEFT - max(0, room - wide) / 2
        x, y = side - wide - 2 * _GAP, side - _ROW * len(entries) - 2 * _GAP
        corner = Bbox.from_extents(x - _GAP, y - _GAP, side, side)
        paths = (own.get_path() for own in self._figure.findobj(Line2D) if own.zorder > 1)
        hides = (
            p.intersects_bbox(corner, False) or corner.count_contains(p.vertices) for p in paths
        )
        if x > 0 and y > 2 / 3 * side and not any(hides):
            size = side - x - _GAP, side - y - _GAP
            self._figure.add_artist(Rectangle((x, y), *size, color="1", transform=self._inches))
            self._column(entries, x + _GAP / 2, side - 1.5 * _GAP, side)
            return -_LEFT
        half, whole, top = (len(entries) + 1) // 2, width - 2 * _GAP, self._bottom
        columns = min(
            [entries], [entries[:half], entries[half:]], key=lambda own: _rows(own, whole)
        )
        room = min(wide + _GAP, whole / len(columns))
        for number, column in enumerate(columns):
            self._column(column, width / 2 - _LEFT + (number - len(columns) / 2) * room, top, room)
        return -_LEFT

    def _column(self, entries: Entries, x: float, y: float, room: float) -> None:
        """Of a legend, from its upper left corner."""
        for label, style in entries:
            sample = x + np.linspace(_GAP / 2, _SAMPLE - _GAP, 3)
            self.line(sample, [y - _ROW / 2] * 3, markevery=[1], **style)
            for row in _wrapped(label, room - _SAMPLE):
                y -= _ROW
                self._text(x + _SAMPLE, y + 0.8 * _GAP, row)
        self._bottom = min(self._bottom, y - _GAP)


def _rows(columns: Sequence[Entries], width: float) -> int:
    room = width / len(columns) - _SAMPLE
    return max(sum(len(_wrapped(label, room)) for label, _ in column) for column in columns)
