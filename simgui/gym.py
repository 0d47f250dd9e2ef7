"""The world as a Gymnasium environment. Importing this module registers `simgui/World-v0`."""

from typing import Any, ClassVar

import numpy as np

from simgui import formats, rules
from simgui.environments.smell.placing import scatter
from simgui.errors import InvalidValue, suggest
from simgui.formats.disk import PathLike
from simgui.model.wiring import COMPASS, Motor, Probe
from simgui.model.world import Food
from simgui.simulation import Simulation

try:
    import gymnasium
except ImportError:
    raise ImportError("simgui.gym needs Gymnasium; install it with: pip install gymnasium") from None

_SITES: Any = ("left whisker", "nose", "right whisker")
_MOTORS: dict[str, Any] = {"compass": COMPASS, "steering": ("forward", "left")}


class WorldEnv(gymnasium.Env):
    """An agent moves a world's first creature. It observes smells, and is rewarded for what it eats."""

    metadata: ClassVar[dict[str, Any]] = {"render_modes": ["rgb_array"], "render_fps": 30}  # type: ignore[misc]

    def __init__(
        self,
        world: PathLike = "orchard",
        actions: str = "steering",
        random_start: bool = True,
        render_mode: str | None = None,
    ) -> None:
        if actions not in _MOTORS:
            raise InvalidValue("actions", f"'{actions}' is not known; {suggest(actions, _MOTORS)}")
        if render_mode not in (None, "rgb_array"):
            raise InvalidValue("render_mode", f"should be 'rgb_array' or None, not {render_mode!r}")
        self.render_mode, self._random_start, self._steering = render_mode, random_start, actions == "steering"
        self.sim = sim = Simulation()
        sim.world.replace_with(formats.read(world).model)
        sim.gauge.on, sim.timeline.budget = False, 0
        self._creature, objects = sim.world.creature, sim.world.objects
        if not any(each.food.astype(bool).any() for each in (objects, sim.world.creatures[1:])):
            objects.food = Food()
        self._motors = sim.add_neurons(len(_MOTORS[actions]), rules.Linear(), clamped=True)
        for neuron, direction in zip(self._motors, _MOTORS[actions], strict=True):
            neuron.motor = Motor(direction=direction)
        self._probes = [Probe(site=site) for site in _SITES]
        signatures = [*objects.signature, *sim.world.creatures[1:].signature]
        self._channels = max([1, *map(len, signatures)])
        # Smell only fades, so no channel can exceed the sum of all signatures.
        most = 1.0 + sum(max(map(abs, signature), default=0) for signature in signatures)
        shape = (len(_SITES) * self._channels + 3,)
        self.observation_space = gymnasium.spaces.Box(-most, most, shape, np.float64)
        self.action_space = (
            gymnasium.spaces.Box(-1, 1, (2,), np.float32) if self._steering else gymnasium.spaces.Discrete(9)
        )

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        self.sim.reset()
        if self._random_start:
            self.sim.seed = int(self.np_random.integers(2**63))
            scatter(self.sim)
        return self._observe()

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        self._motors.activation = self._levels(action)
        self.sim.step()
        observation, facts = self._observe()
        return observation, float(self._creature.reward), self._is_over(), False, facts

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        from simgui.gui.portraits import frame

        return frame(self.sim, "world")

    def _levels(self, action: Any) -> Any:
        if self._steering and np.shape(action) == (2,):
            return np.clip(np.asarray(action, float), -1, 1)
        if not self._steering and self.action_space.contains(action):
            return (np.arange(1, 9) == action).astype(float)
        raise InvalidValue("action", f"should lie in {self.action_space}, not {action!r}")

    def _observe(self) -> tuple[Any, dict[str, Any]]:
        creature, smells = self._creature, np.zeros((len(_SITES), self._channels))
        found = self.sim.world.smell_at([creature.place_of(probe) for probe in self._probes], without=creature)
        smells[:, : found.shape[1]] = found[:, : self._channels]
        facts = {name: creature.get(name) for name in ("x", "y", "heading", "eaten")}
        heading = np.radians(facts["heading"])
        return np.concatenate([smells.ravel(), [creature.bumped, np.cos(heading), np.sin(heading)]]), facts

    def _is_over(self) -> bool:
        """Once all the food is gone for good."""
        foods = [
            present or food.regrow
            for things in (self.sim.world.objects, self.sim.world.creatures[1:])
            for food, present in zip(things.food, things.present, strict=True)
            if food
        ]
        return bool(foods) and not any(foods)


gymnasium.register("simgui/World-v0", "simgui.gym:WorldEnv", max_episode_steps=1000)
