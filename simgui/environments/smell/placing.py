"""Random starting places for creatures."""

from typing import TYPE_CHECKING

import numpy as np

from simgui.environments.smell.parts import CREATURES, OBJECTS, WALLS, WORLD
from simgui.model import Model
from simgui.model.columns import Floats
from simgui.model.world import WALL_RADIUS

if TYPE_CHECKING:
    from simgui.simulation.simulation import Simulation

_PLACES_TRIED = 200


def scatter(sim: Simulation) -> None:
    """Put each creature at a random place that is clear of everything else, facing a random way."""
    x, y, heading = random_poses(sim.model).T
    sim.world.creatures.set(x=x, y=y, heading=heading)


def random_poses(model: Model) -> Floats:
    """The x, y and heading of each creature, oldest first, from the seed. Where they stand now has no bearing on it."""
    random, size = np.random.default_rng(model.key("start")), np.array([model[WORLD].width, model[WORLD].height])
    radii, poses = model[CREATURES].read("radius", model[CREATURES].ids), np.zeros((len(model[CREATURES]), 3))
    for done, radius in enumerate(radii):
        margin = np.minimum(radius, size / 2)
        places = random.uniform(margin, size - margin, (_PLACES_TRIED, 2)) @ np.array([1, 1j])
        others = poses[:done, 0] + 1j * poses[:done, 1], radii[:done]
        for tried in (places[:8], places):  # one of the first few is nearly always clear
            if (room := _room(model, tried, *others) - radius).max() >= 0:
                break
        place = places[np.minimum(room, 0).argmax()]  # the first that is clear, or else the least crowded
        poses[done] = place.real, place.imag, random.uniform(0, 360)
    return poses


def _room(model: Model, places: Floats, centres: Floats, radii: Floats) -> Floats:
    """How far each place, a complex number, is from the edge of the nearest object, wall or one of these discs."""
    objects, walls, places = model[OBJECTS], model[WALLS], places[:, np.newaxis]
    gaps = [np.abs(places - (objects["x"] + 1j * objects["y"])) - objects["radius"], np.abs(places - centres) - radii]
    starts = walls["x1"] + 1j * walls["y1"]
    spans = walls["x2"] + 1j * walls["y2"] - starts
    along = ((places - starts) * spans.conj()).real / np.maximum(np.abs(spans) ** 2, 1e-12)
    gaps.append(np.abs(places - starts - along.clip(0, 1) * spans) - WALL_RADIUS)
    return np.hstack(gaps).min(axis=1, initial=np.inf)
