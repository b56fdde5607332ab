"""A matplotlib figure that is drawn on in points, from its bottom left corner.

It has no `Axes`: making one, with its ticks and legend, took most of each figure's time.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.image import BboxImage
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, Bbox, TransformedBbox
from numpy.typing import ArrayLike

from plsflow.report.results import Values


@dataclass(frozen=True)
class Reach:
    """The values at the two ends of an axis."""

    first: float
    last: float
    log: bool = False

    def share(self, values: ArrayLike) -> Values:
        """How far along the axis these values lie, from 0 to 1."""
        own, ends = np.asarray(values, float), np.array([self.first, self.last], float)
        if self.log:
            own, ends = np.log(np.maximum(own, 1e-3 * ends.min())), np.log(ends)
        return np.asarray((own - ends[0]) / (ends[1] - ends[0]))


@dataclass(frozen=True)
class Plot:
    """The part of the canvas that shows data."""

    box: Bbox
    x: Reach
    y: Reach

    def place(self, x: ArrayLike, y: ArrayLike) -> Values:
        """From data to points (..., 2)."""
        shares = np.stack(np.broadcast_arrays(self.x.share(x), self.y.share(y)), axis=-1)
        return np.asarray(self.box.p0 + shares * self.box.size)


class Canvas:
    def __init__(self, width: float, height: float) -> None:
        self.figure = Figure((width / 72, height / 72), dpi=72)
        self._points = Affine2D().scale(1 / 72) + self.figure.dpi_scale_trans

    def _add(self, artist: Any, within: Bbox | None = None) -> None:
        artist.set_transform(self._points)
        # In the order of the calls, whatever their kind.
        artist.set_zorder(0)
        if within:
            artist.set_clip_box(TransformedBbox(within, self._points))
        self.figure.add_artist(artist)

    def line(self, places: ArrayLike, within: Bbox | None = None, **look: Any) -> None:
        """Through places (point, 2), with Line2D's options."""
        self._add(Line2D(*np.transpose(places), **look), within)

    def fill(self, polygons: Any, within: Bbox | None = None, **look: Any) -> None:
        """Polygons (polygon, corner, 2) as one path, which is much quicker than a patch each."""
        path = Path.make_compound_path_from_polys(np.asarray(polygons, float))
        self._add(PathPatch(path, linewidth=0, **look), within)

    def write(self, text: str, x: float, y: float, **look: Any) -> None:
        if text:
            self._add(Text(x, y, text, rotation_mode="anchor", **look))

    def image(self, pixels: Values, box: Bbox) -> None:
        """Stretch RGBA bytes (row, column, 4) over the box, with the first row at the top."""
        image = BboxImage(TransformedBbox(box, self._points), interpolation="nearest")
        image.set_data(pixels)
        self.figure.add_artist(image)
