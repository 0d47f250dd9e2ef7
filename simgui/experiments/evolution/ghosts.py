"""What the networks of a generation did, as shapes to draw over the world."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from simgui.environments.compiled import CompiledEnvironment
from simgui.environments.pictures import Colour, Disc, Line, Shape, Sprite
from simgui.environments.smell.parts import CREATURES, WORLD
from simgui.errors import Diverged, InvalidValue
from simgui.experiments.evolution.evolution import Evolution
from simgui.gauge.geometry import spread
from simgui.model.columns import Floats
from simgui.model.environment import DEFAULT_KIND
from simgui.progress import report

MOST_GHOSTS = 12
_MOST_PLACES, _MOST_CREATURES = 250, 4


class Ghosts:
    """Runs genomes again on a network of its own, so the evolution may carry on meanwhile."""

    def __init__(self, evolution: Evolution) -> None:
        self.evolution, self._evaluator = evolution, evolution.new_evaluator()
        self._sim = self._evaluator.runner.sim
        self.kind = self._sim.environment.kind
        self._smells = self.kind == DEFAULT_KIND

    def shapes(self, generation: int) -> list[Shape]:
        """From the least fit to the champion, which stands out. All have the start that first judged them."""
        if not (self._smells or isinstance(self._sim.environment, CompiledEnvironment)):
            return []  # another library's pictures are photographs, and may not be taken on a thread
        genomes, seed = self.evolution.genomes(generation), self.evolution.seeds(generation)[0]
        shapes = list[Shape]()
        for rank in spread(len(genomes), MOST_GHOSTS)[::-1]:
            with suppress(Diverged, InvalidValue):
                shapes += self._ghost(genomes[rank], seed, champion=rank == 0)
        return shapes

    def _ghost(self, genome: Floats, seed: int, *, champion: bool) -> Iterator[Shape]:
        colour: Colour = "positive" if champion else "muted"
        opacity, world = 0.9 if champion else 0.3, self._sim.model[WORLD]
        unit = min(world.width, world.height) / 200 if self._smells else 0.05
        for path in self._run(genome, seed).swapaxes(0, 1):
            wraps = (np.abs(np.diff(path, axis=0)) > (world.width / 2, world.height / 2)).any(axis=1) & self._smells
            for part in np.split(path, np.flatnonzero(wraps) + 1):
                yield Line(part.tolist(), unit * champion, colour=colour, opacity=opacity)
            yield Disc(path[-1, 0], path[-1, 1], 2 * unit, colour=colour, opacity=opacity)
        if not len(self._places()):  # such as a cart, which is shown as it ends
            yield from (replace(shape, opacity=shape.opacity * 0.15) for shape in self._actors())

    def _run(self, genome: Floats, seed: int) -> Floats:
        """Moments by bodies by x and y. Another environment's path is cut short rather than thinned."""
        replay = self._evaluator.prepared(self._evaluator.values(genome), seed).replay
        steps, places = self._evaluator.steps, [self._places()]
        fine = not self._smells and len(places[0])
        stride = self._sim.model.period if fine else -(-steps // _MOST_PLACES)
        for done in range(0, steps, stride)[:_MOST_PLACES]:
            report()
            replay.run(min(stride, steps - done))
            if len(places[0]) and len(now := self._places()) == len(places[0]):
                places.append(now)
            if replay.ended:
                break
        return np.array(places)

    def _places(self) -> Floats:
        if not self._smells:
            return np.reshape([(each.x, each.y) for each in self._actors() if isinstance(each, Sprite)], (-1, 2))
        creatures, name = self._sim.model[CREATURES], self.evolution.settings.creature
        rows = creatures["name"] == name if name else slice(_MOST_CREATURES)
        return np.array((creatures["x"][rows], creatures["y"][rows])).T

    def _actors(self) -> list[Shape]:
        picture = self._sim.environment.picture_in(self._sim.engine)
        return list(picture.actors) if picture else []
