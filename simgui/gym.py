"""The world as a Gymnasium environment. Importing this module registers `simgui/World-v0`."""

import math
from typing import Any, ClassVar

import numpy as np

from simgui import formats
from simgui.environments.smell.driven import RESULTS, DrivenWorlds
from simgui.environments.smell.placing import scatter
from simgui.errors import InvalidValue, suggest
from simgui.formats.disk import PathLike
from simgui.model.columns import Floats
from simgui.model.environment import DEFAULT_KIND
from simgui.model.wiring import COMPASS
from simgui.model.world import Food
from simgui.simulation import Simulation
lazy from simgui.gui.portraits import frame

try:
    import gymnasium
    from gymnasium.utils.seeding import np_random
    from gymnasium.vector.utils import batch_space
except ImportError:
    raise ImportError("simgui.gym needs Gymnasium; install it with: pip install gymnasium") from None

MAX_COPIES = 100_000
_MOTORS: dict[str, Any] = {"compass": COMPASS, "steering": ("forward", "left")}
_COMPASS_LEVELS = np.eye(9)[:, 1:]


def _set_up(world: PathLike, actions: str, copies: int) -> tuple[Simulation, DrivenWorlds, Any, Any]:
    """The simulation, its copies, and the observation space and action space of one."""
    if actions not in _MOTORS:
        raise InvalidValue("actions", f"'{actions}' is not known; {suggest(actions, _MOTORS)}")
    sim = Simulation()
    sim.world.replace_with(formats.read(world).model)
    if sim.environment.kind != DEFAULT_KIND:
        raise InvalidValue("world", f"should be a smell world, but {world} holds '{sim.environment.title()}'")
    sim.gauge.on, sim.timeline.budget = False, 0
    objects, others = sim.world.objects, sim.world.creatures[1:]
    if not any(each.food.astype(bool).any() for each in (objects, others)):
        objects.food = Food()
    signatures = [*objects.signature, *others.signature]
    worlds = DrivenWorlds(sim, _MOTORS[actions], max([1, *map(len, signatures)]), copies)
    # Smell only fades, so no channel can exceed the sum of all signatures.
    most, spaces = 1.0 + sum(max(map(abs, signature), default=0) for signature in signatures), gymnasium.spaces
    action_space = spaces.Box(-1, 1, (2,), np.float32) if actions == "steering" else spaces.Discrete(9)
    return sim, worlds, spaces.Box(-most, most, (worlds.size,), np.float64), action_space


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
        if render_mode not in (None, "rgb_array"):
            raise InvalidValue("render_mode", f"should be 'rgb_array' or None, not {render_mode!r}")
        self.render_mode, self._random_start, self._steering = render_mode, random_start, actions == "steering"
        self.sim, self._worlds, self.observation_space, self.action_space = _set_up(world, actions, 1)
        self._position = self.sim.history.position

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        start = int(self.np_random.integers(2**63)) if self._random_start else None
        if self._plain:
            self._worlds.reset(0, start)
        else:
            self.sim.reset()
            if start is not None:
                self.sim.seed = start
                scatter(self.sim)
            self._observe()
        return self._outcome()[::4]

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        self._set_levels(action)
        if self._plain:
            self._worlds.move()
            self.sim.model.step += 1
        else:
            self._worlds.motors.activation = self._worlds.levels[0].clip(-1, 1)
            self.sim.step()
            self._observe()
        return self._outcome()

    def render(self) -> Any:
        return None if self.render_mode is None else frame(self.sim, "world")

    @property
    def _plain(self) -> bool:
        """Whether `sim` is as it was made. Otherwise it may have a network or recordings, and takes whole steps."""
        return self.sim.history.position == self._position and not self.sim.traces

    def _observe(self) -> None:
        self._position = -1
        self.sim.engine.cached("driven", lambda: self.sim.engine.lowered(()), self._worlds.lower)
        self._worlds.observe(0)

    def _set_levels(self, action: Any) -> None:
        levels = self._worlds.levels
        try:
            if self._steering:
                levels[0] = action
                valid = len(action) == 2 and not math.isnan(levels[0, 0]) and not math.isnan(levels[0, 1])
            else:
                levels[0], valid = _COMPASS_LEVELS[action], action >= 0 and not isinstance(action, bool)
        except TypeError, ValueError, IndexError:
            valid = False
        if not valid:
            raise InvalidValue("action", f"should lie in {self.action_space}, not {action!r}")

    def _outcome(self) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        results, size = self._worlds.results, self._worlds.size
        reward, over, x, y, heading, eaten = results[0, size:].tolist()
        facts = {"x": x, "y": y, "heading": heading, "eaten": int(eaten)}
        return results[0, :size].copy(), reward, over != 0.0, False, facts


class WorldVectorEnv(gymnasium.vector.VectorEnv):
    """Many `WorldEnv` in one compiled loop. A world whose episode has ended is reset in the next step."""

    metadata: ClassVar[dict[str, Any]] = {"autoreset_mode": gymnasium.vector.AutoresetMode.NEXT_STEP}  # type: ignore[misc]

    def __init__(
        self,
        num_envs: int = 1,
        max_episode_steps: int = 1000,
        world: PathLike = "orchard",
        actions: str = "steering",
        random_start: bool = True,
        render_mode: None = None,
    ) -> None:
        if not 1 <= num_envs <= MAX_COPIES:
            raise InvalidValue("num_envs", f"should be from 1 to {MAX_COPIES:,}, not {num_envs!r}")
        if render_mode is not None:
            raise InvalidValue("render_mode", "needs vectorization_mode='sync'")
        _, self._worlds, self.single_observation_space, self.single_action_space = _set_up(world, actions, num_envs)
        self.num_envs, self._limit, self._steering = num_envs, max_episode_steps, actions == "steering"
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._random_start, self._randoms = random_start, list[np.random.Generator]()
        self._moves, self._ended = np.zeros(num_envs, int), np.zeros(num_envs, bool)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        """World i gets the seed `seed + i`."""
        super().reset(seed=seed)
        if seed is not None or not self._randoms:
            self._randoms = [np_random(None if seed is None else seed + each)[0] for each in range(self.num_envs)]
        self._ended[:] = True
        return self._outcome()[::4]

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        if not self._randoms:
            raise gymnasium.error.ResetNeeded("call reset before step")
        self._worlds.levels[:] = self._levels(np.asarray(actions))
        self._worlds.move()
        self._moves += 1
        return self._outcome()

    def _levels(self, actions: np.ndarray) -> Floats:
        if actions.shape == self.action_space.shape:
            if self._steering and actions.dtype.kind in "fiu" and not np.isnan(actions).any():
                return actions
            if not self._steering and actions.dtype.kind in "iu" and actions.min() >= 0 and actions.max() <= 8:
                return _COMPASS_LEVELS[actions]
        raise InvalidValue("actions", f"should hold {self.num_envs:,} from {self.single_action_space}")

    def _outcome(self) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        worlds = self._worlds
        for copy in self._ended.nonzero()[0].tolist():
            worlds.reset(copy, int(self._randoms[copy].integers(2**63)) if self._random_start else None)
            self._moves[copy] = 0
        facts = dict(zip(RESULTS, worlds.results[:, worlds.size :].T.copy(), strict=True))
        rewards, terminated, truncated = facts.pop("reward"), facts.pop("over") != 0, self._moves >= self._limit
        self._ended, facts["eaten"] = terminated | truncated, facts["eaten"].astype(int)
        facts |= {f"_{name}": np.ones(self.num_envs, bool) for name in facts}
        return worlds.results[:, : worlds.size].copy(), rewards, terminated, truncated, facts


gymnasium.register(
    "simgui/World-v0", "simgui.gym:WorldEnv", vector_entry_point="simgui.gym:WorldVectorEnv", max_episode_steps=1000
)
