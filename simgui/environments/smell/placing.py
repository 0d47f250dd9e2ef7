"""Random starting places for creatures."""

from typing import TYPE_CHECKING, Any

import numpy as np

from simgui.model.world import WALL_RADIUS

if TYPE_CHECKING:
    from simgui.simulation.simulation import Simulation

_PLACES_TRIED = 200


def scatter(sim: Simulation) -> None:
    """Put each creature at a random place that is clear of everything else, facing a random way.

    Where the creatures stood before has no bearing on it.
    """
    world, random = sim.world, np.random.default_rng(sim.model.key("start"))
    for done, creature in enumerate(world.creatures):
        size = np.array([world.width, world.height])
        margin = np.minimum(creature.radius, size / 2)
        places = random.uniform(margin, size - margin, (_PLACES_TRIED, 2)) @ np.array([1, 1j])
        room = _room(sim, places, world.creatures[:done]) - creature.radius
        place = places[np.minimum(room, 0).argmax()]  # the first that is clear, or else the least crowded
        creature.set(x=place.real, y=place.imag, heading=random.uniform(0, 360))


def _room(sim: Simulation, places: Any, others: Any) -> Any:
    """How far each place, a complex number, is from the edge of the nearest object, wall or one of these creatures."""
    world, places = sim.world, places[:, np.newaxis]
    gaps = [np.abs(places - (each.x + 1j * each.y)) - each.radius for each in (world.objects, others)]
    starts = world.walls.x1 + 1j * world.walls.y1
    spans = world.walls.x2 + 1j * world.walls.y2 - starts
    along = ((places - starts) * spans.conj()).real / np.maximum(np.abs(spans) ** 2, 1e-12)
    gaps.append(np.abs(places - starts - along.clip(0, 1) * spans) - WALL_RADIUS)
    return np.hstack(gaps).min(axis=1, initial=np.inf)
