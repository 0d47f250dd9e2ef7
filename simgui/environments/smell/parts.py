"""What the smell world adds to a model: its settings, and its tables of creatures, walls and objects."""

from typing import Any

from simgui.model import Model
from simgui.model.edits import insertion
from simgui.model.network import REACH
from simgui.model.parts import TablePart
from simgui.model.sections import Section
from simgui.model.wiring import unknown_creatures
from simgui.model.world import Creature, Wall, World, WorldObject

CREATURES = TablePart("creatures", "creature", Creature, 1000, in_world=True)
WALLS = TablePart("walls", "wall", Wall, 10_000, in_world=True)
OBJECTS = TablePart("objects", "object", WorldObject, 10_000, in_world=True, always_saved=True)
_BASICS = ("width", "height", "near", "far", "increment", "edges")
_MARGIN = 50


class _Settings(Section[World]):
    def complete(self, model: Model) -> None:
        """Put a creature in the middle of a world that has none."""
        if not len(model[CREATURES]):
            name = next(model.free_names("creature")) if "creature" in model.names else "creature"
            place = {"x": model[self].width / 2, "y": model[self].height / 2}
            insertion(model, CREATURES.name, 1, {"name": name, **place}).apply(model)

    def write(self, model: Model) -> dict[str, Any]:
        """The basics are always written, so that someone who edits the file sees what can be changed."""
        return {name: getattr(model[self], name) for name in _BASICS} | model[self].plain()

    def read(self, model: Model, content: dict[str, Any]) -> None:
        """A world that gives no size has room for all that is in it."""
        for size, axis in (("width", "x"), ("height", "y")):
            furthest = float(max(model[part][axis].max(initial=0) for part in (OBJECTS, CREATURES)))
            usual = World.field(size).default
            needed = usual if furthest <= usual else min(furthest + _MARGIN, REACH)
            content.setdefault(size, float(max(model[WALLS][axis + end].max(initial=needed) for end in "12")))
        self.set(model, World(**content))
        self.complete(model)

    def report(self, model: Model) -> list[str]:
        unknown = {name for column in ("sensor", "motor") for name in unknown_creatures(model, model.neurons[column])}
        return [
            f"There is no creature '{name}', so the inputs and outputs wired to it are idle."
            for name in sorted(unknown)
        ]


WORLD = _Settings("world", World(), bears_on_run=True, in_world=True)
