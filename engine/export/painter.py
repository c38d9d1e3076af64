"""Figure → matplotlib axes."""

import textwrap
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure as Canvas
from matplotlib.figure import SubFigure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, PathPatch
from matplotlib.path import Path as Outline

from engine.figures.colours import Theme, text_colour_on
from engine.figures.figure import Area, Axis, Bars, Figure, Image, Layer, Line, Points, Rule
from engine.figures.layout import legend, limits, shorten, ticks, to_plane

MARKERS = {"circle": "o", "square": "s", "triangle": "^", "diamond": "D", "cross": "X", "star": "*"}
DASHES = {"solid": "-", "dashed": "--", "dotted": ":"}
MOST_VECTOR_POINTS = 3000
LETTER_WIDTH = 0.6  # of the font size, on average
BASE_FONT = 9.5  # the font size at which a layer's own sizes hold


class Painter:
    """Draws one Figure on an area of `width` by `height` points."""

    def __init__(self, figure: Figure, theme: Theme, width: float, height: float, font: float) -> None:
        self.figure, self.theme, self.width, self.height, self.font = figure, theme, width, height, font
        self.zoom = font / BASE_FONT

    def paint(self, canvas: Canvas | SubFigure) -> None:
        figure, axes = self.figure, canvas.add_subplot()
        for order, layer in enumerate(figure.layers):
            for artist in self._draw(axes, layer):
                artist.set_zorder(2 + order / len(figure.layers))
        self._frame(axes)
        if figure.title:
            title = self._wrapped(figure.title, self.width / 1.3)
            canvas.suptitle(title, fontsize=1.15 * self.font, fontweight="bold", color=self.theme.ink)
        if figure.subtitle:
            subtitle = self._wrapped(figure.subtitle, self.width)
            axes.set_title(subtitle, fontsize=0.9 * self.font, color=self.theme.muted)
        self._legend(canvas)
        self._colour_bar(canvas, axes)

    def _wrapped(self, text: str, room: float) -> str:
        letters = max(12, int(room / (LETTER_WIDTH * self.font)))
        return textwrap.fill(shorten(text, int(2.5 * letters)), letters)

    def _draw(self, axes: Axes, layer: Layer) -> list[Artist]:
        figure = self.figure
        if isinstance(layer, Image):
            return self._image(axes, layer)
        colour = self.theme.resolve(layer.colour)
        match layer:
            case Line():
                x, y = to_plane(layer.x, figure.x), to_plane(layer.y, figure.y)
                return [axes.add_line(Line2D(x, y, alpha=layer.opacity, **self._stroke(layer)))]
            case Rule():
                position = float(to_plane(layer.position, figure.x if layer.vertical else figure.y))
                return [(axes.axvline if layer.vertical else axes.axhline)(position, **self._stroke(layer))]
            case Area():
                corners = [
                    np.c_[to_plane(each[:, 0], figure.x), to_plane(each[:, 1], figure.y)] for each in layer.outlines
                ]
                outline = Outline.make_compound_path(*(Outline(np.r_[each, each[:1]], closed=True) for each in corners))
                return [axes.add_artist(PathPatch(outline, facecolor=colour, alpha=layer.opacity, linewidth=0))]
            case Bars():
                draw = axes.barh if layer.horizontal else axes.bar
                return list(draw(layer.centres, layer.lengths, layer.width, color=colour, alpha=layer.opacity))
        fill: Any = colour
        if layer.values is not None and figure.scale is not None:
            fill = self.theme.shade(layer.values, figure.scale) / 255
        crowd = sum(len(other.x) for other in figure.layers if isinstance(other, Points))
        scatter = axes.scatter(
            to_plane(layer.x, figure.x),
            to_plane(layer.y, figure.y),
            s=(layer.size * self.zoom * (1.25 if layer.marker == "star" else 0.9)) ** 2,
            marker=MARKERS[layer.marker],
            facecolors="none" if layer.hollow else fill,
            edgecolors=fill if layer.hollow else "none",
            linewidths=self.zoom * layer.size / 11 if layer.hollow else 0,
            alpha=layer.opacity,
            rasterized=crowd > MOST_VECTOR_POINTS,
        )
        return [scatter]

    def _stroke(self, layer: Line | Rule) -> dict:
        return {
            "color": self.theme.resolve(layer.colour),
            "linewidth": 0.8 * layer.width * self.zoom,
            "linestyle": DASHES[layer.dash],
        }

    def _image(self, axes: Axes, layer: Image) -> list[Artist]:
        assert self.figure.scale is not None
        shades, (rows, columns) = self.theme.shade(layer.values, self.figure.scale), layer.values.shape
        artists: list[Artist] = [axes.imshow(shades, aspect="auto", origin="lower", interpolation="nearest")]
        if layer.cells is not None:
            longest = max(len(text) for text in layer.cells.flat) + 0.8
            size = min(self.font, 0.6 * self.width / columns / longest / LETTER_WIDTH, 0.5 * self.height / rows / 1.2)
            if size >= 0.55 * self.font:
                for (row, column), text in np.ndenumerate(layer.cells):
                    colour = text_colour_on(shades[row, column])
                    artists.append(axes.text(column, row, text, color=colour, size=size, ha="center", va="center"))
                    artists[-1].set_clip_on(True)
                    artists[-1].set_in_layout(False)
        return artists

    def _frame(self, axes: Axes) -> None:
        figure, theme, small = self.figure, self.theme, 0.9 * self.font
        x_limits, y_limits = limits(figure, along_x=True), limits(figure, along_x=False)
        across = 0.68 * self.width
        x_ticks = self._ticks(figure.x, x_limits, across / ((2.2 if figure.x.names else 4) * small), 0.28 * self.height)
        longest = max((len(text) for _, text in x_ticks), default=0)
        slanted = bool(figure.x.names) and (longest + 1) * LETTER_WIDTH * small > across / max(1, len(x_ticks))
        down = (0.45 if slanted else 0.6) * self.height
        y_ticks = self._ticks(figure.y, y_limits, down / ((1.15 if figure.y.names else 2.4) * small), 0.25 * self.width)
        slant: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if slanted else {}
        axes.set_xticks([place for place, _ in x_ticks], [text for _, text in x_ticks], **slant)
        axes.set_yticks([place for place, _ in y_ticks], [text for _, text in y_ticks])
        axes.set(xlim=x_limits, ylim=y_limits, facecolor="none", axisbelow=True)
        axes.set_xlabel(self._wrapped(figure.x.label, 0.8 * self.width), color=theme.ink, size=self.font)
        axes.set_ylabel(self._wrapped(figure.y.label, 0.68 * self.height), color=theme.ink, size=self.font)
        axes.tick_params(color=theme.muted, labelcolor=theme.ink, labelsize=small, length=3 * self.zoom)
        axes.spines[["top", "right"]].set_visible(False)
        axes.spines[["left", "bottom"]].set_color(theme.muted)

    def _ticks(self, axis: Axis, ends: tuple[float, float], most: float, room: float) -> list[tuple[float, str]]:
        letters = max(8, int(room / (LETTER_WIDTH * 0.9 * self.font)))
        found = ticks(axis, *ends, int(most))
        return [(place, shorten(text, letters)) for place, text in found] if axis.names else found

    def _legend(self, canvas: Canvas | SubFigure) -> None:
        layers = [layer for layer in legend(self.figure) if not isinstance(layer, Image)]
        if not layers:
            return
        size, labels = 0.85 * self.font, [shorten(layer.label, 28) for layer in layers]
        widths = sorted(((len(label) * LETTER_WIDTH + 3.4) * size for label in labels), reverse=True)
        most = max(1, int(np.searchsorted(np.cumsum(widths), self.width)))
        columns = int(np.ceil(len(labels) / np.ceil(len(labels) / most)))
        canvas.legend(
            [self._key(layer) for layer in layers],
            labels,
            loc="outside lower center",
            ncols=columns,
            frameon=False,
            fontsize=size,
            labelcolor=self.theme.ink,
            handlelength=1.6,
            handletextpad=0.5,
            columnspacing=1.2,
            labelspacing=0.3,
        )

    def _key(self, layer: Line | Rule | Area | Bars | Points) -> Artist:
        colour = self.theme.resolve(layer.colour)
        if isinstance(layer, Line | Rule):
            return Line2D([], [], **self._stroke(layer))
        if isinstance(layer, Area | Bars):
            return Patch(facecolor=colour, alpha=layer.opacity)
        size = self.zoom * (10 if layer.marker == "star" else 6)
        fill, edge = ("none", colour) if layer.hollow else (colour, "none")
        return Line2D([], [], linestyle="", marker=MARKERS[layer.marker], markersize=size, mfc=fill, mec=edge)

    def _colour_bar(self, canvas: Canvas | SubFigure, axes: Axes) -> None:
        if (scale := self.figure.scale) is None:
            return
        low, high = scale.limits
        shades = ScalarMappable(
            Normalize(low, high if high > low else low + 1), ListedColormap(self.theme.ramp(scale) / 255)
        )
        bar = canvas.colorbar(shades, ax=axes, aspect=28, pad=0.025)
        marks = ticks(Axis(), low, high, 5)
        bar.set_ticks([place for place, _ in marks], labels=[text for _, text in marks])
        bar.set_label(self._wrapped(scale.label, 0.6 * self.height), color=self.theme.ink, size=0.9 * self.font)
        bar.ax.tick_params(color=self.theme.muted, labelcolor=self.theme.ink, labelsize=0.85 * self.font)
        bar.ax.spines["outline"].set_edgecolor(self.theme.grid)
