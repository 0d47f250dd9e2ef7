"""The analyses as charts."""

import math
from dataclasses import replace
from typing import Final

import numpy as np

from simgui.editing.neurons import Neurons
from simgui.gauge.geometry import spread
from simgui.inside.probe import MAX_GROUPS, Probe
from simgui.inside.regions import Regions
from simgui.inside.similarity import branches
from simgui.inside.tuning import fields_of, preferences_of
from simgui.model.columns import Floats
from simgui.rules.activations import Array
from simgui.simulation.charts import Axis, Chart, Dots, Image, Line, Numbers, Words
from simgui.training.sample_data import ImageData, TextData

_WIDE = 4
"""A mosaic is about so many times as wide as high, like a dock."""
_ROOM = 0.4
"""For hanging names, as a share of the chart's height."""
_MOST_NAMED_CLASSES, _FEW_COLUMNS = 12, 6
_MARKS: Final = "dot", "cross", "ring"


def regions_chart(found: Regions, caption: str = "") -> Chart:
    x, y, values = found.x, found.y, found.values
    half_x, half_y = (x[1] - x[0]) / 2, (y[1] - y[0]) / 2
    extent = x[0] - half_x, x[-1] + half_x, y[0] - half_y, y[-1] + half_y
    if found.classes:
        choices = np.where(np.isnan(values).any(axis=2), np.nan, found.choices)
        image = Image(choices, "Answer", extent=extent, classes=found.classes)
    else:
        image = Image(values[..., 0], "Activation", extent=extent, signed=True)
    listed = len(found.classes) <= _MOST_NAMED_CLASSES
    across, up = found.points.T
    dots = [
        Dots(
            across[found.targets == place],
            up[found.targets == place],
            name,
            colour=place,
            mark=_MARKS[place % 3],
            listed=listed,
        )
        for place, name in enumerate(found.classes)
    ]
    if (unclassed := found.targets < 0).any():
        dots.append(Dots(across[unclassed], up[unclassed], "rows", faint=True))

    def table() -> Numbers:
        heads = found.classes if len(found.classes) == values.shape[2] else ["output"]
        grid = np.column_stack([*map(np.ravel, np.meshgrid(x, y)), values.reshape(-1, values.shape[2])])
        labels = [found.classes[place] for place in found.choices.ravel()] if found.classes else None
        return Numbers([*found.names, *heads], grid, labels)

    alike = 1 / 3 < half_x / half_y < 3
    return Chart([image, *dots], *map(Axis, found.names), caption=caption, square=alike, table=table)


def tree_chart(names: list[str], linkage: Floats) -> Chart:
    """Its numbers are the merges."""
    leaves, x, y = branches(linkage)
    top, (across, words) = 1.05 * float(linkage[:, 2].max()) or 1.0, _columns([names[leaf] for leaf in leaves], 0)

    def table() -> Numbers:
        clusters = list(names)
        for first, second in linkage[:, :2].astype(int).tolist():
            clusters.append(f"({clusters[first]} + {clusters[second]})")
        return Numbers(["distance", "leaves"], linkage[:, 2:], clusters[len(names) :])

    up = Axis("Distance", limits=(-_ROOM * top * len(words), top), marked_from=0)
    return Chart([Line(x, y, listed=False), *words], across, up, table=table)


def similarity_chart(names: list[str], matrix: Floats, measure: str) -> Chart:
    signed = measure != "distance"
    image = Image(matrix, measure.capitalize(), signed=signed, limits=(-1, 1) if signed else None, numbered=True)
    return _matrix(image, names, Axis(ticks=names), "")


def fields_chart(probe: Probe, most: int) -> Chart:
    data, (units, caption) = probe.data, _keep_units(probe, most)
    if (fields := fields_of(probe)).ndim == 2:
        image = Image(fields, "Response" if isinstance(data, TextData) else "Slope", signed=True, numbered=True)
        return _matrix(image, data.input_names, units, caption)
    if isinstance(data, ImageData):
        heads = [f"row {row + 1} column {column + 1} colour {n + 1}" for row, column, n in np.ndindex(fields.shape[1:])]
        tiles = fields.sum(axis=3)
        tiles /= np.maximum(np.abs(tiles).max(axis=(1, 2), keepdims=True), 1e-30)
        columns = min(len(tiles), math.ceil(math.sqrt(_WIDE * len(tiles) * tiles.shape[1] / tiles.shape[2])))
        image = Image(_mosaic(tiles, columns), "Slope, scaled for each unit", signed=True)
        axes = Axis(marked_from=math.inf), Axis(marked_from=math.inf, inverted=True)
    else:
        count, size, lags = fields.shape
        heads = [f"{name} at step {lag}" for name in data.input_names for lag in range(1 - lags, 1)]
        strips = np.pad(fields, ((0, 0), (0, 0), (0, 1)), constant_values=np.nan).reshape(count, -1)
        image = Image(strips, "Slope", signed=True, extent=(-0.5, size - 0.5, -0.5, count - 0.5))
        axes = Axis(f"Last {lags} steps of", ticks=data.input_names), replace(units, inverted=True)
    table = Numbers(heads, fields.reshape(len(fields), -1), units.ticks)
    return Chart([image], *axes, caption=caption, square=not data.timed, table=lambda: table)


def preferences_chart(probe: Probe, most: int, count: int) -> Chart:
    units, caption = _keep_units(probe, most)
    found = preferences_of(probe, count)
    size, ranks, every = len(found), len(found[0]), [each for own in found for each in own]
    table = Numbers(
        ["example", "step", "activation"],
        np.array([(each.example + 1, each.step + 1, each.activation) for each in every]),
        [f"{unit}: {each.name}" for unit, own in zip(units.ticks, found, strict=True) for each in own],
    )
    order = Axis("Rank", ticks=[str(rank + 1) for rank in range(ranks)], limits=(-0.5, ranks - 0.5))
    if (pictures := probe.pictures) is not None:
        shown = np.searchsorted(probe.numbers, [own[rank].example for rank in range(ranks) for own in found])
        image = Image(_mosaic(pictures[shown], size), "Brightness", extent=(-0.5, size - 0.5, -0.5, ranks - 0.5))
        axes = units, replace(order, inverted=True)
        return Chart([image], *axes, caption=caption, square=len(set(pictures.shape[1:])) == 1, table=lambda: table)
    down, across = np.divmod(np.arange(len(every)), ranks)
    words = Words(across, down, words=[each.name for each in every])
    rows = replace(units, inverted=True, limits=(-0.5, size - 0.5))
    return Chart([words], order, rows, caption=caption, table=lambda: table)


def _keep_units(probe: Probe, most: int) -> tuple[Axis, str]:
    """Has the probe read only so many, evenly spread. Returns an axis that names them, and a caption."""
    total, probe.ids = len(probe.ids), probe.ids[spread(len(probe.ids), most)]
    units = Neurons(probe.circuit.sim, probe.ids)
    names = [label or name for label, name in zip(units.column("label"), units.name.tolist(), strict=True)]
    if len({name.rpartition("[")[0] for name in names}) == 1 and all(name.endswith("]") for name in names):
        names = [name.rpartition("[")[2][:-1] for name in names]
    return Axis("Unit", ticks=names), f"{len(names):,} of {total:,} units" if len(names) < total else ""


def _columns(names: list[str], bottom: float) -> tuple[Axis, list[Words]]:
    """The x axis and, if it would have to skip some names, those hanging from `bottom`."""
    axis = Axis(ticks=names, limits=(-0.5, len(names) - 0.5))
    if not _FEW_COLUMNS < len(names) <= MAX_GROUPS:
        return axis, []
    words = Words(range(len(names)), np.full(len(names), bottom), words=names, hanging=True)
    return replace(axis, marked_from=math.inf), [words]


def _matrix(image: Image, columns: list[str], rows: Axis, caption: str) -> Chart:
    count, table = len(rows.ticks), Numbers(columns, image.values, rows.ticks)
    across, words = _columns(columns, count - 0.5)
    down = replace(rows, inverted=True, limits=(-0.5, count * (1 + _ROOM * len(words)) - 0.5))
    return Chart([image, *words], across, down, caption=caption, table=lambda: table)


def _mosaic(tiles: Array, columns: int) -> Array:
    """Tiles x height x width as one picture, row after row, with gaps between them."""
    padded = np.pad(tiles, ((0, -len(tiles) % columns), (0, 1), (0, 1)), constant_values=np.nan)
    _, height, width = padded.shape
    return padded.reshape(-1, columns, height, width).swapaxes(1, 2).reshape(-1, columns * width)
