"""The smell world as an environment. Its creatures, objects and walls are rows of the model's tables."""

import numpy as np

from simgui.engine.context import Context
from simgui.environments.smell.feeding import leftovers
from simgui.environments.smell.movement import Motion
from simgui.environments.smell.sensing import Senses
from simgui.model import Model
from simgui.model.environment import DEFAULT_KIND, Environment
from simgui.model.wiring import Motor, Sensor


class SmellWorld(Environment, title="Smell world"):
    """Creatures smell, bump into and eat the things in a flat world."""

    kind, episodic = DEFAULT_KIND, False

    def sensors(self, model: Model) -> dict[str, Sensor]:
        """Both whiskers of the first creature, on each channel on which anything else smells."""
        others = [model.creatures.value("signature", id_) for id_ in model.creatures.ids[1:].tolist()]
        smelt = {int(place) + 1 for each in (*model.objects["signature"], *others) for place in np.flatnonzero(each)}
        sensors = (
            Sensor(channel=channel, site=site)
            for channel in sorted(smelt or {1})
            for site in ("left whisker", "right whisker")
        )
        return {sensor.caption: sensor for sensor in sensors}

    def motors(self, model: Model) -> dict[str, Motor]:
        return {direction: Motor(direction=direction) for direction in ("forward", "left", "right")}

    def lower(self, context: Context) -> None:
        senses = Senses.of(context.engine)
        senses.lower(context)
        Motion.of(context.engine).lower(context, senses)

    def lowering_key(self, model: Model) -> object:
        return leftovers(model)
