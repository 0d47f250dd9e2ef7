"""The smell world as an environment. Its creatures, objects and walls are rows of the model's tables."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from simgui.engine.context import Context
from simgui.environments.smell.feeding import leftovers
from simgui.environments.smell.movement import Motion
from simgui.environments.smell.parts import CREATURES, OBJECTS
from simgui.environments.smell.scene import Scene
from simgui.environments.smell.sensing import Senses
from simgui.environments.smell.sight import sight_sensors
from simgui.model import Model
from simgui.model.environment import DEFAULT_KIND, Environment
from simgui.model.wiring import COMPASS, INNER, MAX_CHANNELS, Drive, Motor, Probe, Sensor
from simgui.model.world import USUAL_CHANNELS
from simgui.wording import counted

_STEERING: Any = ("forward", "left", "right")


class SmellWorld(Environment, title="Smell world"):
    """Creatures smell, see, bump into and eat the things in a flat world."""

    kind, episodic = DEFAULT_KIND, False
    words = ("smell", "bump", "food", "sight", *INNER, "reward", *COMPASS, *_STEERING)

    def sensors(self, model: Model) -> dict[str, Sensor]:
        """The first creature's whiskers on each channel on which anything else smells, and its eyes and hunger."""
        others = [model[CREATURES].value("signature", id_) for id_ in model[CREATURES].ids[1:].tolist()]
        smelt = {int(place) + 1 for each in (*model[OBJECTS]["signature"], *others) for place in np.flatnonzero(each)}
        sensors = [
            Sensor(channel=channel, site=site)
            for channel in sorted(smelt or {1})
            for site in ("left whisker", "right whisker")
        ]
        if eyes := _of_creature(model, "", "eyes"):
            sensors += sight_sensors(eyes)
        if _of_creature(model, "", "metabolism"):
            sensors.append(Sensor(senses="hunger"))
        named = {sensor.caption_in(model): sensor for sensor in sensors}
        return named if len(named) == len(sensors) else {sensor.caption: sensor for sensor in sensors}

    def motors(self, model: Model) -> dict[str, Motor]:
        return {direction: Motor(direction=direction) for direction in _STEERING}

    def usual_roles(self, model: Model, column: str, creature: str) -> Sequence[Sensor | Motor]:
        return _usual_roles(column, creature)

    def channel_labels(self, model: Model, word: str, creature: str = "") -> Sequence[str]:
        if word == "smell":
            stamp = model[OBJECTS].stamp("kind", "signature"), model[CREATURES].stamp("look", "signature")
            return model.cached("smells", stamp, lambda: _smell_names(model))
        eyes = _of_creature(model, creature, "eyes") if word == "sight" else None
        return [_bearing(eyes.angle(ray)) for ray in range(1, eyes.rays + 1)] if eyes else ()

    def misfits_of(self, model: Model, role: Probe | Drive) -> dict[str, str]:
        if role.word == "sight":
            if (eyes := _of_creature(model, role.creature, "eyes")) is None:
                return {"senses": "The creature has no eyes, so this does nothing. Click it, and tick Eyes."}
            if role.channel > eyes.rays:
                return {"channel": f"The creature's eyes have {counted(eyes.rays, 'ray')}, so this does nothing."}
        if role.word in ("energy", "hunger") and not _of_creature(model, role.creature, "metabolism"):
            return {"senses": "The creature's energy never changes. Click it, and tick Metabolism."}
        return {}

    def lower(self, context: Context) -> None:
        if _is_idle(context.model):
            return
        context.sense += Scene.of(context.engine).refiling()
        senses = Senses.of(context.engine)
        senses.lower(context)
        Motion.of(context.engine).lower(context, senses)

    def lowering_key(self, model: Model) -> object:
        return leftovers(model)


def _is_idle(model: Model) -> bool:
    """Whether nothing in it can be sensed or change, as under most networks that have no use for a world."""
    neurons, creatures = model.neurons, model[CREATURES]
    given = neurons["sensor"], neurons["motor"], creatures["food"], creatures["metabolism"]
    left = creatures.state("gone"), creatures.state("reward")
    return not (len(model[OBJECTS]) or any(column.astype(bool).any() for column in (*given, *left)))


@functools.lru_cache(maxsize=8)
def _usual_roles(column: str, creature: str) -> Sequence[Sensor | Motor]:
    if column == "sensor":
        return [Sensor(creature=creature, channel=channel) for channel in range(1, MAX_CHANNELS + 1)]
    return [Motor(creature=creature, direction=direction) for direction in COMPASS]  # type: ignore[arg-type]


def _of_creature(model: Model, name: str, field: str) -> Any:
    table, id_ = model.names.get(name, ("", 0)) if name else ("creatures", next(iter(model[CREATURES].ids), None))
    return model[CREATURES].value(field, id_) if table == "creatures" and id_ is not None else None


def _bearing(angle: float) -> str:
    return f"{abs(angle):.0f}° {'left' if angle > 0 else 'right'}" if round(angle) else "ahead"


def _smell_names(model: Model) -> list[str]:
    """A channel is named after what smells most strongly on it. A thing's lesser channels have no name."""
    strongest: dict[int, tuple[float, str]] = {}
    longest = USUAL_CHANNELS
    for table, column in ((model[OBJECTS], "kind"), (model[CREATURES], "look")):
        for kind, signature in dict.fromkeys(zip(*(table.read(each, table.ids) for each in (column, "signature")))):  # noqa: B905
            longest = max(longest, len(signature))
            for channel, level in enumerate(map(abs, signature)):
                if level > strongest.get(channel, (0.0, ""))[0] and kind:
                    strongest[channel] = level, kind.replace("-", " ")
    names, taken = [""] * longest, set[str]()
    for channel, (_, kind) in sorted(strongest.items(), key=lambda item: (-item[1][0], item[0])):
        names[channel] = "" if kind in taken else kind
        taken.add(kind)
    return names
