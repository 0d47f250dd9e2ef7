"""Runs whole episodes, keeps what each earned, and gives reward by hand."""

import bisect
import functools
import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from simgui import progress
from simgui.editing.lineage import RESTART, RETIMED
from simgui.engine.context import Context
from simgui.engine.program import FULL, STOPPED
from simgui.engine.taps import BoundTap
from simgui.environments import SmellWorld
from simgui.environments.smell.parts import CREATURES
from simgui.errors import InvalidValue
from simgui.formats.packing import pack, unpack
from simgui.formats.tables import require_known
from simgui.formats.toml_text import Packed
from simgui.model.columns import Floats, Ids
from simgui.model.edits import Update
from simgui.model.environment import BEGINNING, Environment
from simgui.model.sections import Section
from simgui.rules.kernel_tools import HALT, STEP
from simgui.rules.operators import operator
from simgui.rules.variables import STATE
from simgui.spec import Spec, param

if TYPE_CHECKING:
    from simgui.simulation.simulation import Simulation

MAX_EPISODES = 1_000_000
"""In one run. The log keeps at least so many."""
MAX_SAVED = 100_000
"""A file keeps so many of the latest."""
LONGEST_EPISODE = 10_000_000
"""In steps. One that lasts longer is taken to have no end."""
_BUFFER = 10_000
_FIELDS = ["step", "number", "reward", "moves"]
_EPISODE = np.dtype([(name, float) for name in _FIELDS])


class _Request(Spec):
    episodes: int = param(1000, "How many episodes to run.", ge=0, le=MAX_EPISODES)


class _Reward(Spec):
    amount: float = param(1.0, "The reward; below 0 it is a punishment.", ge=-1e9, le=1e9)


@operator(scratch="clock used buffer")
def note_end(episode: tuple[Floats, ...], last: Floats, clock: Ids, used: Ids, buffer: Floats) -> None:
    """An episode is over once the network has seen its end."""
    phase, number, earned, moves = episode
    if phase[0] == BEGINNING and number[0] > 0.0:
        row = buffer[used[0]]
        row[0], row[1], row[2], row[3] = clock[STEP] + 1.0, number[0], earned[0], moves[0]
        used[0] += 1
        clock[HALT] |= (FULL if used[0] == len(buffer) else 0) | (STOPPED if number[0] >= last[0] else 0)


@dataclass(frozen=True, eq=False)
class _Saved:
    episodes: np.ndarray


def _write(saved: _Saved | None) -> dict[str, Packed]:
    assert saved is not None
    return {name: pack(saved.episodes[name][-MAX_SAVED:]) for name in _FIELDS}


def _read(content: dict[str, object]) -> _Saved:
    require_known(content, _FIELDS)
    columns = [unpack(content.get(name), name).astype(float) for name in _FIELDS]
    if len(set(map(len, columns))) > 1 or np.isnan(columns).any() or (np.diff(columns[0]) < 0).any():
        raise InvalidValue("", "should hold as many of each, in the order of their steps")
    return _Saved(np.column_stack(columns).view(_EPISODE).ravel())


SAVED: Section[_Saved | None] = Section("episodes", None, _write, _read, is_result=True)


class EpisodeLog:
    """A tap that notes each episode as it ends, also in the file. What a rewind or Reset takes back is left out."""

    def __init__(self, sim: Simulation) -> None:
        self._sim, saved = sim, sim.model[SAVED]
        self._rows = saved.episodes if saved else np.zeros(0, _EPISODE)
        self._count, self._branch, self._dt = len(self._rows), sim.timeline.branch, sim.dt
        self.last = np.full(1, math.inf)
        """The run stops once this episode is over."""
        sim.history.listeners.append(self._update_section)

    def taps(self) -> list[Any]:
        return [self] if self._sim.environment.episodic else []

    @property
    def episodes(self) -> np.ndarray:
        """A record for each up to now, with its last `step`, its `number`, its `reward` and its `moves`."""
        self._follow_dt()
        return self._rows[: self._count_until(min(self._sim.steps, self._last_shared()))]

    def add(self, start: int, found: Floats) -> None:
        """Take the episodes of a run from step `start`, as rows of those four. After a rewind they may be known."""
        timeline = self._sim.timeline
        self._forget_after(self._last_shared())
        if timeline.last_shared(self._branch) < 0:  # nothing that lies ahead will be repeated
            self._forget_after(start)
        self._branch = timeline.branch
        if len(self.episodes) == self._count:
            self._forget_after(start)
            if self._count + len(found) > len(self._rows):
                kept = self._rows[: self._count][-MAX_EPISODES:]
                self._rows, self._count = np.zeros(2 * (len(kept) + len(found)), _EPISODE), len(kept)
                self._rows[: len(kept)] = kept
            self._rows[self._count :][: len(found)] = found.view(_EPISODE).ravel()
            self._count += len(found)
        self._update_section()

    def _update_section(self) -> None:
        """Like the state of the run, it changes without an edit."""
        if len(episodes := self.episodes) or self._sim.model[SAVED]:
            SAVED.set(self._sim.model, _Saved(episodes) if len(episodes) else None)

    def _last_shared(self) -> float:
        """The last step up to which its rows belong to this run. Undoing a Reset is a second restart."""
        cuts = self._sim.timeline.lineage.cuts_since(self._branch)
        return -1 if cuts.count(RESTART) % 2 else min((cut for cut in cuts if cut >= 0), default=math.inf)

    def _follow_dt(self) -> None:
        """A new time step keeps the time, so the steps are counted again."""
        sim = self._sim
        if self._dt != sim.dt and RETIMED in sim.timeline.lineage.cuts_since(self._branch):
            rows = self._rows[: self._count_until(self._last_shared())].copy()
            rows["step"] = np.rint(rows["step"] * self._dt / sim.dt).clip(1, max(sim.steps, 1))
            self._rows, self._count, self._branch, self._dt = rows, len(rows), sim.timeline.branch, sim.dt

    def _count_until(self, step: float) -> int:
        return bisect.bisect_right(self._rows["step"], step, hi=self._count)

    def _forget_after(self, step: float) -> None:
        if (count := self._count_until(step)) < self._count:  # a save may still be reading the old rows
            self._rows, self._count = self._rows[:count].copy(), count

    def announce(self, context: Context) -> None:
        context.may_stop = True

    def bind(self, context: Context, *_: object) -> BoundTap:
        return _Ends(self, context)


class _Ends(BoundTap):
    def __init__(self, log: EpisodeLog, context: Context) -> None:
        self._log, self._used, self._buffer = log, np.zeros(1, np.int64), np.zeros((_BUFFER, len(_FIELDS)))
        episode = tuple(context.model.episode[name] for name in ("phase", "episodes", "earned", "moves"))
        self.calls = [(note_end, (episode, log.last, context.clock, self._used, self._buffer))]

    def drain(self, start: int, stop: int) -> None:
        self._log.add(start, self._buffer[: self._used[0]])
        self.discard()

    def discard(self) -> None:
        self._used[0] = 0


def require_episodes(sim: Simulation) -> None:
    """Raise InvalidValue unless an episode can come to an end."""
    if not sim.environment.episodic:
        name = sim.environment.title().lower()
        raise InvalidValue("", f"the {name} has no episodes; run steps, or choose another environment")
    if not sim.model.run.acts:
        raise InvalidValue("mode", "keeps the network from acting, so no episode can end; set it to 'both'")


class EpisodeRun:
    """So many episodes from now, to be run in one go or bit by bit. One that is under way counts as the first."""

    def __init__(self, sim: Simulation, episodes: int) -> None:
        self.sim, self.count = sim, _Request.check("episodes", episodes)
        require_episodes(sim)
        self._log, self._began = sim.episode_log, sim.steps
        self._last = sim.model.episode["episodes"][0] + self.count

    @property
    def returns(self) -> Floats:
        """The reward of each that is over."""
        episodes = self._log.episodes
        since = episodes[bisect.bisect_right(episodes["step"], self._began) :]
        return since["reward"][since["number"] > self._last - self.count]

    @property
    def left(self) -> float:
        """How many are still to end."""
        return self._last - self.sim.model.episode["episodes"][0]

    @property
    def done(self) -> bool:
        return not self.count or self.left < 0 or (self.left == 0 and self.sim.model.episode["phase"][0] == BEGINNING)

    def advance(self, steps: int) -> None:
        """Run so many steps, or fewer if the last episode ends."""
        require_episodes(self.sim)
        self._log.last[0] = self._last
        try:
            self.sim.run(steps)
        finally:
            self._log.last[0] = math.inf
        if self.sim.steps - max([self._began, *self._log.episodes["step"][-1:]]) >= LONGEST_EPISODE:
            remedy = "give the environment a move limit, or let the network explore"
            raise InvalidValue("", f"an episode has not ended in {LONGEST_EPISODE:,} steps; {remedy}")


def run_episodes(sim: Simulation, episodes: int) -> Floats:
    """Run until so many more have ended, and return the reward of each."""
    run = EpisodeRun(sim, episodes)
    sizes = progress.sizes(LONGEST_EPISODE)
    while not run.done:
        with progress.followed(None):
            run.advance(next(sizes))
        progress.report(1 - run.left / run.count)
    return run.returns


def give_reward(sim: Simulation, amount: float) -> None:
    """As one edit. It is added to what the last move earned, so that the next step senses it."""
    amount, episode = _Reward.check("amount", amount), sim.model.episode
    with sim.edit("Punish" if amount < 0 else "Reward"):
        raised = {name: episode[name] + amount for name in ("reward", "earned", "total")}
        sim.history.apply("", Update("episode", episode["id"].copy(), raised))
        _pass_on(sim.environment, sim, amount)


@functools.singledispatch
def _pass_on(environment: Environment, sim: Simulation, amount: float) -> None:
    """For an environment whose sensors do not read the episode's reward."""


@_pass_on.register
def _to_first_creature(environment: SmellWorld, sim: Simulation, amount: float) -> None:
    creatures, column = sim.model[CREATURES], STATE + "reward"
    first = creatures.ids[:1]
    sim.history.apply("", Update("creatures", first, {column: creatures.read_state(column, first) + amount}))
