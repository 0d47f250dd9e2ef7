"""Keeps a program in step with its model, and runs it in chunks that can be taken back."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from simgui.engine.bodies import Bodies, bodies_key, bodies_of
from simgui.engine.bundles import link_bundles
from simgui.engine.context import Context
from simgui.engine.feeding import leftovers
from simgui.engine.layout import Layout
from simgui.engine.lowering import Lowered
from simgui.engine.movement import Moving
from simgui.engine.program import DIVERGED, Program
from simgui.engine.smell import Smelling
from simgui.engine.taps import AnyTap
from simgui.errors import Diverged
from simgui.model import Model
from simgui.model.transit import Transit
from simgui.rules.kernel_tools import HALT, STEP

T = TypeVar("T")
_NOTHING_IN_TRANSIT = Transit()


class Engine:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.held = np.zeros(1, np.int64)
        """While nonzero the user has the creature, and its motors rest."""
        self.interpreted = False
        """Run the kernels as plain Python, for tests and debugging."""
        self._parts: dict[str, tuple[Any, Any]] = {}
        self._loaded: Any = None
        self._current: Any = None

    def __reduce__(self) -> Any:
        """A program holds the addresses of its model's arrays, so a copy must lower its own."""
        return Engine, (self.model,)

    @property
    def smelling(self) -> Smelling:
        return self._part("smelling", lambda: Smelling.key(self.model), lambda: Smelling(self.model, self._bodies))

    @property
    def moving(self) -> Moving:
        return self._part("moving", lambda: Moving.key(self.model), lambda: Moving(self.model, self._bodies))

    @property
    def _bodies(self) -> tuple[Bodies, Bodies]:
        return self._part("bodies", lambda: bodies_key(self.model), lambda: bodies_of(self.model))

    def program(self, taps: Sequence[AnyTap]) -> Program:
        return self._lowered(taps).program

    def work(self, taps: Sequence[AnyTap]) -> int:
        """Roughly how many neurons and links a step visits."""
        return self._lowered(taps).work

    def run(self, steps: int, taps: Sequence[AnyTap] = ()) -> None:
        model, lowered = self.model, self._lowered(taps)
        if not steps:
            return
        if lowered.spent:  # not before a step is run, so that an edit and its undo lose nothing
            model.neurons.drop_states(lowered.spent)
            lowered = self._lowered(taps)
        if lowered.delayed and self._loaded != (lowered, model.transit, model.step):
            lowered.load_transit()
        end, first = model.step + steps, model.step
        try:
            while model.step < end:
                self._run_chunk(lowered, min(end - model.step, lowered.chunk))
        finally:
            if model.step > first:
                lowered.program.finish(model.step, self.interpreted)
            self._loaded = (lowered, model.transit, model.step)

    def _run_chunk(self, lowered: Lowered, steps: int) -> None:
        model, clock, start = self.model, lowered.program.clock, self.model.step
        for array, saved in zip(lowered.state, lowered.saved, strict=True):
            saved[:] = array
        for fill in lowered.fillers:
            fill(start, steps)

        def attempt(count: int) -> bool:
            clock[:] = start, 0
            lowered.program.run(count, self.interpreted)
            return not clock[HALT] & DIVERGED and all(np.isfinite(array).all() for array in lowered.sticky)

        def take_back() -> None:
            for array, saved in zip(lowered.state, lowered.saved, strict=True):
                array[:] = saved
            for array in lowered.transient:
                array[:] = 0
            for tap in lowered.taps:
                tap.discard()
            lowered.load_transit()

        clock[:] = start, 0
        try:
            if not attempt(steps):
                good, bad, culprit = 0, int(clock[STEP]) - start, self._culprit(lowered)
                while bad - good > 1:
                    take_back()
                    if attempt(middle := (good + bad) // 2):
                        good = middle
                    else:
                        bad, culprit = middle, self._culprit(lowered)
                take_back()
                attempt(good)
                for name, role in zip(model.groups["name"], model.groups["role"], strict=True):
                    if fault := role.fault_at(start + bad, model.run.dt, model.key(name)):
                        raise Diverged(f"{role.noun} '{name}' {fault}")
                raise Diverged(
                    f"neuron '{culprit}' stops being finite at step {start + bad:,}; "
                    "give it bounds, or weaken the links into it"
                )
        finally:
            model.step = int(clock[STEP])
            if model.step > start:
                model.transit = lowered.transit() if lowered.delayed else _NOTHING_IN_TRANSIT
                for tap in lowered.taps:
                    tap.drain(start, model.step)

    def _culprit(self, lowered: Lowered) -> str:
        row = np.isfinite(lowered.neuron_state).all(axis=0).argmin()
        return self.model.names_of("neurons", self.model.neurons["id"][row : row + 1])[0]

    def _lowered(self, taps: Sequence[AnyTap]) -> Lowered:
        """For the model as it stands. Only the parts that edits have touched are lowered again."""
        model, neurons, links = self.model, self.model.neurons, self.model.links

        def edition() -> Any:
            return [table.edition for table in model.tables.values()], model.world, model.preferences, model.run, *taps

        if self._current and self._current[0] == edition():  # far quicker than the keys below
            return self._current[1]

        def layout_key() -> Any:
            return neurons.stamp("rule", "stage", "group"), model.groups.stamp("stage")

        def links_key() -> Any:
            return links.stamp("source", "target", "learning", "frozen", "lesioned", "synapse", "delay")

        def key() -> Any:
            tables = (
                neurons.stamp("clamped", "lesioned", "name"),
                model.groups.stamp("role", "name", "tuning", "damage"),
                model.projections.stamp(*model.projections.fields),
            )
            world = Smelling.key(model), Moving.key(model), leftovers(model)
            return layout_key(), links_key(), tables, world, neurons.state_count, model.preferences, model.run, *taps

        def build() -> Lowered:
            self._loaded = None
            layout = self._part("layout", layout_key, lambda: Layout(model))
            arrangement = (neurons.stamp(), layout.stage_of.tobytes(), layout.spiking.tobytes())
            bundles = self._part("links", lambda: (arrangement, links_key()), lambda: link_bundles(model, layout))
            return Lowered(model, layout, bundles, self._lower_world, taps)

        self._current = None
        lowered = self._part("lowered", key, build)
        self._current = edition(), lowered
        return lowered

    def _lower_world(self, context: Context) -> None:
        self.smelling.lower(context)
        self.moving.lower(context, self.held, self.smelling)

    def _part(self, name: str, key: Callable[[], Any], build: Callable[[], T]) -> T:
        """Build something once for each value of `key`, which is read again afterwards: building may arrange rows."""
        if name not in self._parts or self._parts[name][0] != key():
            self._parts.pop(name, None)
            part = build()
            self._parts[name] = key(), part
        return self._parts[name][1]
