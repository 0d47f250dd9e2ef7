"""Keeps a program in step with its model, and runs it in chunks that can be taken back."""

from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import Any

import numpy as np

from simgui.engine.bundles import link_bundles
from simgui.engine.layout import Layout
from simgui.engine.lowering import Lowered
from simgui.engine.program import DIVERGED, STOPPED, Program
from simgui.engine.taps import AnyTap
from simgui.engine.threads import thread_count
from simgui.errors import Diverged
from simgui.model import Model
from simgui.model.delay_buffer import DelayBuffer
from simgui.model.needs import require_plugins
from simgui.rules.kernel_tools import HALT, STEP

_NOTHING_IN_TRANSIT = DelayBuffer()


class Engine:
    """Runs a model in place.

    The program is lowered again whenever a table's `structure` or a setting changes. No list of columns is kept for
    that: a column counts unless it is declared live or cosmetic.
    """

    def __init__(self, model: Model) -> None:
        self.model = model
        self.held = np.zeros(1, np.int64)
        """While not 0, the user holds something in the environment, which decides what the number means."""
        self.stopped = False
        """Whether a tap ended the last run early."""
        self.interpreted = False
        """Run the kernels as plain Python, for tests and debugging."""
        self._settings_of = attrgetter(*model.settings)
        self._parts: dict[str, tuple[object, Any]] = {}
        self._loaded: object = None
        self._current: tuple[object, Lowered] | None = None

    def __reduce__(self) -> Any:
        """A program holds the addresses of its model's arrays, so a copy must lower its own."""
        return Engine, (self.model,)

    def program(self, taps: Sequence[AnyTap]) -> Program:
        return self.lowered(taps).program

    def work(self, taps: Sequence[AnyTap]) -> int:
        """Roughly how many neurons and links a step visits."""
        return self.lowered(taps).work

    def cached[T](self, name: str, key: Callable[[], object], build: Callable[[], T]) -> T:
        """Build something once for each value of `key`, which is read again afterwards: building may arrange rows."""
        if name not in self._parts or self._parts[name][0] != key():
            self._parts.pop(name, None)
            part = build()
            self._parts[name] = key(), part
        return self._parts[name][1]

    def lowered(self, taps: Sequence[AnyTap]) -> Lowered:
        """The program for the model as it stands. Only the parts that edits have touched are lowered again."""
        if self._current and self._current[0] == self._edition(taps):  # far quicker than the key
            return self._current[1]
        self._current = None
        lowered = self.cached("program", lambda: self._key(taps), lambda: self._lower(taps))
        if not lowered.follow_seed():
            del self._parts["program"]
            return self.lowered(taps)
        self._current = self._edition(taps), lowered
        return lowered

    def ready(self, taps: Sequence[AnyTap]) -> Lowered:
        """As `lowered`, once unused variables are dropped. That waits for a run, so that an undo loses nothing."""
        if unused := (lowered := self.lowered(taps)).unused:
            for table, columns in unused.items():
                self.model.tables[table].drop_states(columns)
            return self.lowered(taps)
        return lowered

    def run(self, steps: int, taps: Sequence[AnyTap] = ()) -> None:
        """Advance the model by so many steps. The taps get their samples as it goes."""
        self.run_lowered(self.ready(taps), steps) if steps else self.lowered(taps)

    def run_lowered(self, lowered: Lowered, steps: int) -> None:
        """As `run`, for a caller that has the result of `ready` and has made no edit since."""
        model = self.model
        if lowered.delayed and self._loaded != (lowered, model.transit, model.step):
            lowered.load_transit()
        end, first, self.stopped = model.step + steps, model.step, False
        try:
            while model.step < end:
                self._run_chunk(lowered, min(end - model.step, lowered.chunk))
                if lowered.program.ticks[HALT] & STOPPED:
                    self.stopped = True
                    break
        finally:
            if model.step > first:
                lowered.program.finish(model.step, self.interpreted)
            self._loaded = (lowered, model.transit, model.step)

    def _run_chunk(self, lowered: Lowered, steps: int) -> None:
        model, clock, start = self.model, lowered.program.ticks, self.model.step
        lowered.checkpoint.save()
        for fill in lowered.fillers:
            fill(start, steps)
        clock[STEP] = start
        try:
            try:
                finite = self._attempt(lowered, steps)
            except BaseException:
                if lowered.program.calls_back:  # take back the half of a step
                    self._attempt_again(lowered, clock[STEP] - start)
                raise
            if not finite:
                raise self._last_finite_step(lowered)
        finally:
            model.step = clock[STEP]
            if model.step > start:
                model.transit = lowered.transit() if lowered.delayed else _NOTHING_IN_TRANSIT
                for tap in lowered.taps:
                    tap.drain(start, model.step)

    def _attempt(self, lowered: Lowered, steps: int) -> bool:
        """Returns whether all stayed finite."""
        lowered.program.run(self.model.step, steps, self.interpreted)
        return not lowered.program.ticks[HALT] & DIVERGED and lowered.finite()

    def _attempt_again(self, lowered: Lowered, steps: int) -> bool:
        """From the start of the chunk."""
        lowered.checkpoint.restore()
        for tap in lowered.taps:
            tap.discard()
        lowered.load_transit()
        return self._attempt(lowered, steps)

    def _last_finite_step(self, lowered: Lowered) -> Diverged:
        """Go back to it, by bisection. Returns the error that says what happens in the next."""
        model = self.model

        good, bad, (culprit, remedy) = 0, lowered.program.ticks[STEP] - model.step, self._culprit()
        while bad - good > 1:
            if self._attempt_again(lowered, middle := (good + bad) // 2):
                good = middle
            else:
                bad, (culprit, remedy) = middle, self._culprit()
        self._attempt_again(lowered, good)
        for name, role in zip(model.groups["name"], model.groups["role"], strict=True):
            if fault := role.fault_at(model.step + bad, model.run.dt, model.key(name)):
                return Diverged(f"{role.noun} '{name}' {fault}")
        return Diverged(f"{culprit} stops being finite at step {model.step + bad:,}; {remedy}")

    def _culprit(self) -> tuple[str, str]:
        """What is not finite now, and what to do about it."""
        neurons = self.model.neurons
        finite = np.isfinite([neurons[column] for column in neurons.changing]).all(axis=0)
        if finite.all():
            return "a variable of a link or of the environment", "check its settings"
        (name,) = self.model.names_of("neurons", neurons["id"][[finite.argmin()]])
        return f"neuron '{name}'", neurons["rule"][finite.argmin()].remedy_for_divergence

    def _edition(self, taps: Sequence[AnyTap]) -> object:
        model = self.model
        return (
            [table.edition for table in model.tables.values()],
            self._settings_of(model),
            thread_count(),
            *taps,
        )

    def _key(self, taps: Sequence[AnyTap]) -> object:
        model = self.model

        def settings() -> list[Any]:
            return [
                value
                for name, cosmetic in model.settings.items()
                for field, value in vars(getattr(model, name)).items()
                if field not in cosmetic and (name, field) != ("run", "seed")
            ]

        tables = [(table.structure, table.state_count) for table in model.tables.values()]
        return (
            tables,
            model.cached("lowered settings", self._settings_of(model), settings),
            [each.lowering_key(model) for each in model.episode["environment"]],
            thread_count(),
            *taps,
        )

    def _lower(self, taps: Sequence[AnyTap]) -> Lowered:
        model, self._loaded = self.model, None
        require_plugins(model)
        layout = self.cached("layout", lambda: Layout.key(model), lambda: Layout(model))
        arrangement = model.neurons.stamp(), layout.stage_of.tobytes(), layout.spiking.tobytes()
        links = self.cached("links", lambda: (arrangement, model.links.structure), lambda: link_bundles(model, layout))
        return Lowered(self, layout, links, taps)
