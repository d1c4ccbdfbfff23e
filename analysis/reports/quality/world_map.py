"""A map of the world, coloured by a ratio. The shapes are those that pygal's world package ships."""

from functools import cache
from importlib.resources import files
from xml.etree import ElementTree

import numpy as np
import pandas as pd
from fontTools.pens.recordingPen import RecordingPen
from fontTools.svgLib.path import parse_path
from matplotlib.collections import PolyCollection
from matplotlib.colors import LinearSegmentedColormap, Normalize

from analysis.reports.figures import BLUE, SKY, VERMILION, WIDE, Chart, canvas

_COLOURS = (VERMILION, "#f5b461", "#fff2b8", SKY, BLUE)
_STEPS = {-2: "¼ or less", -1: "½", 0: "1", 1: "2", 2: "4 or more"}


@cache
def outlines() -> dict[str, list[np.ndarray]]:
    """Each country's polygons, by its two-letter code. At this size a curve is as good as its chord."""
    world = ElementTree.fromstring((files("pygal_maps_world") / "worldmap.svg").read_bytes())
    shapes: dict[str, list[np.ndarray]] = {}
    for country in world.findall(".//{*}g[@class]"):
        rings: list[list[tuple[float, float]]] = []
        for path in country.findall("{*}path"):
            parse_path(path.get("d"), pen := RecordingPen())
            for step, points in pen.value:
                if step == "moveTo":
                    rings.append([])
                rings[-1] += points[-1:]
        shapes[country.attrib["class"].split()[0].upper()] = [np.array(ring) for ring in rings]
    return shapes


def density_map(density: pd.Series, caption: str) -> Chart:
    """`density` is indexed by country code. Countries that it lacks are grey."""
    rings = [(code, ring) for code, shape in outlines().items() if code != "AQ" for ring in shape]
    doublings = np.log2(density.clip(lower=0.01)).reindex([code for code, _ in rings])
    colours = LinearSegmentedColormap.from_list("density", _COLOURS).with_extremes(bad="#e6e8ec")
    with canvas(size=(WIDE[0], 4.3)) as (figure, axes):
        shapes = PolyCollection([ring for _, ring in rings], cmap=colours, norm=Normalize(-2, 2))
        shapes.set(array=np.ma.masked_invalid(doublings), edgecolor="white", linewidth=0.25, rasterized=True)
        axes.add_collection(shapes)
        axes.margins(0)
        axes.autoscale_view()
        axes.invert_yaxis()
        axes.set_aspect("equal")
        axes.set_axis_off()
        bar = figure.colorbar(shapes, location="bottom", shrink=0.4, aspect=30, label="Contributor density")
        bar.set_ticks(list(_STEPS), labels=list(_STEPS.values()))
    return Chart("contributor-density", figure, caption)
