"""Keeps a program in step with its model, and runs it in chunks that can be taken back."""

import math
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from simgui.engine.links import LinkCalls
from simgui.engine.movement import Moving
from simgui.engine.neurons import NeuronCalls, arrange_neurons
from simgui.engine.program import HALT, STEP, Call, Program
from simgui.engine.smell import Smelling
from simgui.engine.taps import BoundTap, Tap
from simgui.errors import Diverged
from simgui.model import Model
from simgui.model.columns import Floats, Ids

T = TypeVar("T")

_CHUNK_WORK = 200_000_000  # neurons and links times steps: Ctrl+C answers within a fraction of a second
_CHUNK_SAMPLES = 250_000
_CHUNK_STEPS = 100_000


def guard(values: Floats, clock: Ids) -> None:
    finite = True
    for i in range(len(values)):
        finite &= abs(values[i]) < math.inf
    if not finite:
        clock[HALT] = 1


class Engine:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.held = np.zeros(1, np.int64)
        """While nonzero the user has the creature, and its motors rest."""
        self.interpreted = False
        """Run the kernels as plain Python, for tests and debugging."""
        self._parts: dict[str, tuple[Any, Any]] = {}

    def __reduce__(self) -> Any:
        """A program holds the addresses of its model's arrays, so a copy must lower its own."""
        return Engine, (self.model,)

    @property
    def smelling(self) -> Smelling:
        model = self.model
        return self._part("smelling", lambda: (*self._world_key(), model.neurons.stamp("sensor")), Smelling, model)

    @property
    def moving(self) -> Moving:
        model = self.model
        return self._part("moving", lambda: (*self._world_key(), model.neurons.stamp("motor")), Moving, model)

    def program(self, taps: Sequence[Tap]) -> Program:
        """The program for the model as it stands. Only the parts that edits have touched are lowered again."""
        model = self.model

        def key() -> tuple[Any, ...]:
            neurons = model.neurons.stamp("rule", "stage", "sensor", "motor")
            return (neurons, *self._links_key(), *self._world_key(), model.preferences, model.run, *taps)

        return self._part("program", key, self._lower, taps)

    def run(self, steps: int, taps: Sequence[Tap] = ()) -> None:
        model, program = self.model, self.program(taps)
        advance = program.interpret if self.interpreted else program.run
        end = model.step + steps
        while (start := model.step) < end:
            before = [array.copy() for array in self._state]
            program.clock[:] = start, 0
            try:
                advance(min(end - start, self._chunk))
                if program.clock[HALT]:
                    culprit, finite_steps = self._culprit(), int(program.clock[STEP]) - start - 1
                    for array, saved in zip(self._state, before, strict=True):
                        array[:] = saved
                    program.clock[:] = start, 0
                    advance(finite_steps)
                    raise Diverged(
                        f"neuron '{culprit}' stops being finite at step {start + finite_steps + 1:,}; "
                        "give it bounds, or weaken the links into it"
                    )
            finally:
                model.step = int(program.clock[STEP])
                for tap in self._taps if model.step > start else ():
                    tap.drain(start, model.step)

    def _culprit(self) -> str:
        neurons = self.model.neurons
        return neurons["name"][np.argmin(np.isfinite(neurons["activation"]))]

    def _lower(self, taps: Sequence[Tap]) -> Program:
        model, clock = self.model, np.zeros(2, np.int64)
        blocks = arrange_neurons(model)
        links = self._part("links", self._links_key, LinkCalls, model)
        sensed = np.zeros(len(model.neurons), bool)
        neurons = NeuronCalls(model, blocks, links.output, links.drive, sensed)
        learning = links.learn if model.preferences.learning else {}

        calls: list[Call] = self.smelling.calls(links.drive, sensed) if model.run.senses else []
        stages = sorted(neurons.update)
        calls += [call for stage in stages for call in neurons.emit[stage]]
        for stage in stages:
            calls += links.propagate[stage] + neurons.update[stage] + learning.get(stage, [])
            calls += neurons.emit[stage] if stage != stages[-1] else []
        calls.append((guard, (model.neurons["activation"], clock)))
        calls += self.moving.calls(self.held) if model.run.acts else []

        width = max((len(tap.ids) * len(tap.columns) for tap in taps), default=0)
        work = len(model.neurons) + len(model.links) + len(model.objects)
        self._chunk = max(1, min(_CHUNK_STEPS, _CHUNK_WORK // (work + 1), _CHUNK_SAMPLES // (width + 1)))
        self._taps = [BoundTap(tap, model, clock, self._chunk) for tap in taps]
        changing = [model.neurons, model.creatures, *([model.links] if any(learning.values()) else [])]
        self._state = [table[column] for table in changing for column in table.live]
        return Program(calls + [call for tap in self._taps for call in tap.calls], clock)

    def _links_key(self) -> tuple[Any, ...]:
        return self.model.neurons.stamp("stage"), self.model.links.stamp("source", "target", "learning", "frozen")

    def _world_key(self) -> tuple[Any, ...]:
        model = self.model
        whiskers = model.creatures.stamp("whisker_angle", "whisker_length")
        return model.objects.stamp("x", "y", "signature"), whiskers, model.world

    def _part(self, name: str, key: Callable[[], Any], build: Callable[..., T], *args: Any) -> T:
        """Build something once for each value of `key`, which is read again afterwards: building may arrange rows."""
        if name not in self._parts or self._parts[name][0] != key():
            self._parts.pop(name, None)
            part = build(*args)
            self._parts[name] = key(), part
        return self._parts[name][1]
