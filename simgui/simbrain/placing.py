"""Simbrain gives each network and table a window of its own. Here they share one canvas."""

import numpy as np

from simgui.simbrain.draft import SCALE, Cell, Draft, Fields, Source, Unit

_GAP = 180.0
_BOX_GAP = 200.0
_TEXT_SCALE = 1.2  # our letters are wider than Simbrain's


def place_networks(draft: Draft) -> None:
    """Side by side and, if there are several, under their names."""
    parts: dict[str, tuple[list[Unit], list[Fields]]] = {}
    for unit in draft.units:
        parts.setdefault(unit.component, ([], []))[0].append(unit)
    for component, text in draft.texts:
        parts.setdefault(component, ([], []))[1].append(text)
    edge = 0.0
    for component, (units, texts) in parts.items():
        xs = [unit.x for unit in units] + [text["x"] for text in texts]
        left, top = min(xs), min([unit.y for unit in units] + [text["y"] for text in texts])
        for unit in units:
            unit.x, unit.y = edge + (unit.x - left) * SCALE, (unit.y - top) * SCALE
        for text in texts:
            text["x"], text["y"] = edge + (text["x"] - left) * SCALE, (text["y"] - top) * SCALE
            text["size"] = min(max(text["size"] * _TEXT_SCALE, 4), 200)
        if len(parts) > 1:
            heading = {"text": component.removesuffix(".xml"), "x": edge - 20, "y": -100.0, "size": 16}
            draft.texts.append((component, heading))
        edge += (max(xs) - left) * SCALE + _GAP


def table_places(draft: Draft) -> dict[Source, tuple[float, float]]:
    """Outside the networks, and facing the row or column that each one feeds, so that its arrows fan out."""
    fed = {source: list(source.meant_for) for source in draft.sources}
    for unit in draft.units:
        for cell in unit.inputs:
            if isinstance(cell, Cell):
                fed[cell.source].append(unit)
    bottom = max((unit.y for unit in draft.units), default=0.0)
    places, free = {}, dict.fromkeys(("left", "above", "below"), -np.inf)
    for source, units in fed.items():
        points = np.array([(unit.x, unit.y) for unit in units] or [(0.0, 0.0)])
        (x, y), (width, height) = points.mean(axis=0).tolist(), np.ptp(points, axis=0)
        side = "left" if width <= height else "above" if y < bottom / 2 else "below"
        along = max(y if side == "left" else x, free[side])
        free[side] = along + _BOX_GAP
        places[source] = (
            (-_BOX_GAP, along) if side == "left" else (along, -_BOX_GAP if side == "above" else bottom + _BOX_GAP)
        )
    return places
