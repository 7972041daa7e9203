"""A figure of a paper's width: square axes, a title, and a legend that hides nothing."""

import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.transforms import Bbox

from promptsv.evaluation.plots import DetSettings
from promptsv.evaluation.style import LineStyle

# In inches, for one column and for two: 80 mm and 170 mm fit Interspeech's and IEEE's templates.
_WIDTHS, SIDES = {1: 3.15, 2: 6.69}, {1: 2.6, 2: 3.7}
_LEFT, _BELOW, _KEY, _GAP = 0.45, 0.38, 0.18, 0.06
# The first matches the Times of most papers. The others serve for letters that it lacks.
_FONTS = ("STIXGeneral", "DejaVu Sans", "Noto Serif CJK JP", "Noto Sans CJK JP")
_RC: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 9,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "legend.fontsize": 8,
    "legend.labelspacing": 0.25,
    "legend.handlelength": 2.8,
    "legend.handletextpad": 0.5,
    "legend.borderaxespad": 0,
    "legend.borderpad": 0.2,
    "legend.edgecolor": "none",
    "legend.framealpha": 1,
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "text.parse_math": False,  # users' names are text, dollar signs included
}


def pen(style: LineStyle) -> dict[str, Any]:
    return {"color": style.colour, "dashes": style.dashes, "linewidth": 1.1, "markersize": 4}


@dataclass(frozen=True)
class Sheet:
    """Axes are costly to make, so one sheet serves all the plots that have the same."""

    figure: Figure
    axes: Axes
    settings: DetSettings

    def save(
        self,
        stem: Path,
        names: Sequence[str],
        entries: Sequence[tuple[str, LineStyle]],
        key: Sequence[Line2D] = (),
    ) -> None:
        """Write PNG and PDF, then clear the lines.

        `names` make the title, `entries` the legend; `key` stands in a row above the axes.
        """
        subject = ", ".join(self.settings.label(name) for name in names if name)
        title = subject if self.settings.title is None else self.settings.title
        top = _GAP + _KEY * bool(key)
        top += self._set_title(title.replace("{subject}", subject), top)
        self._resize(top, 0, 0)
        self._resize(top, *self._place_legend(entries))
        if key:
            above: Any = {"bbox_to_anchor": (1, 1.01), "bbox_transform": self.axes.transAxes}
            self.figure.legend(handles=key, loc="lower right", ncols=3, handlelength=0.8, **above)
        self.figure.savefig(f"{stem}.png", dpi=self.settings.dpi)
        self.figure.savefig(f"{stem}.pdf", metadata={"CreationDate": None})
        for drawn in [*self.axes.lines, *self.figure.legends]:
            drawn.remove()

    def _inches(self, artist: Artist) -> Bbox:
        # Left to itself, it would measure with the last PDF's renderer, at another resolution.
        extent = artist.get_window_extent(RendererAgg(1, 1, self.figure.dpi))
        return extent.transformed(self.figure.dpi_scale_trans.inverted())

    def _resize(self, top: float, extra_below: float, extra_left: float) -> None:
        width, side = _WIDTHS[self.settings.columns], SIDES[self.settings.columns]
        bottom = _BELOW + extra_below
        height = bottom + side + top
        self.figure.set_size_inches(width, height)
        left = _LEFT + extra_left
        self.axes.set_position((left / width, bottom / height, side / width, side / height))

    def _set_title(self, title: str, above: float) -> float:
        """Returns its height."""
        for letters in range(90, 0, -6):
            text = self.axes.set_title(
                textwrap.fill(title, letters, break_on_hyphens=False), y=1, pad=72 * above
            )
            if self._inches(text).width <= SIDES[self.settings.columns] + _GAP:
                break
        return self._inches(text).height + _GAP if title else 0

    def _place_legend(self, entries: Sequence[tuple[str, LineStyle]]) -> tuple[float, float]:
        """In the upper right corner if that is free, or else below; beside axes of two columns.

        Returns the room that it needs below the axes' labels, and what centres it with the axes.
        """
        width, side = _WIDTHS[self.settings.columns], SIDES[self.settings.columns]
        if self.settings.columns == 2:
            room = width - _LEFT - side - 3 * _GAP
            legend = self._legend(entries, room, "upper left", side + 2 * _GAP, side)
            box = self._inches(legend)
            return max(0, box.height - side - _BELOW + _GAP), (room - box.width) / 2
        legend = self._legend(entries, side - 2 * _GAP, "upper right", side - _GAP, side - _GAP)
        box = legend.get_window_extent().padded(_GAP * self.figure.dpi)
        paths = (self.axes.transData.transform_path(line.get_path()) for line in self.axes.lines)
        hides = (
            path.intersects_bbox(box, filled=False) or box.count_contains(path.vertices)
            for path, line in zip(paths, self.axes.lines, strict=True)
            if line.get_zorder() >= Line2D.zorder
        )
        if self._inches(legend).height < 0.6 * side and not any(hides):
            return 0, 0
        legend.remove()
        middle = width / 2 - _LEFT
        legend = self._legend(entries, width - 2 * _GAP, "upper center", middle, -_BELOW)
        return self._inches(legend).height + _GAP, 0

    def _legend(
        self, entries: Sequence[tuple[str, LineStyle]], room: float, loc: Any, x: float, y: float
    ) -> Legend:
        """Labels are wrapped to fit `room`. (x, y) is in inches from the axes' lower left."""
        handles = [Line2D([], [], marker=style.marker, **pen(style)) for _, style in entries]
        anchor = x / SIDES[self.settings.columns], y / SIDES[self.settings.columns]
        for letters in range(54, 0, -6):
            labels = [textwrap.fill(label, letters) for label, _ in entries]
            legend = self.figure.legend(
                handles, labels, loc=loc, bbox_to_anchor=anchor, bbox_transform=self.axes.transAxes
            )
            if self._inches(legend).width <= room:
                break
            legend.remove()
        return legend


@contextmanager
def new_sheet(settings: DetSettings, x_label: str, y_label: str) -> Iterator[Sheet]:
    fonts = [font for font in _FONTS if font in get_font_names()]
    with matplotlib.rc_context(_RC | {"font.family": fonts}):
        figure = Figure(dpi=settings.dpi)
        FigureCanvasAgg(figure)
        axes = figure.add_axes((0, 0, 1, 1), axisbelow=True)
        axes.set(xlabel=settings.label(x_label), ylabel=settings.label(y_label))
        # Fixed places spare matplotlib from measuring every tick for every plot.
        axes.xaxis.set_label_coords(0.5, -0.2 / SIDES[settings.columns])
        axes.yaxis.set_label_coords(-0.3 / SIDES[settings.columns], 0.5)
        axes.tick_params(length=0, pad=2.5)
        axes.grid(color="0.88", linewidth=0.4)
        yield Sheet(figure, axes, settings)
