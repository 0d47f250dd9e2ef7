"""Uses a simulation at random, and checks after each move what must always hold."""

import re
from collections import Counter
from contextlib import contextmanager, suppress
from functools import partial
from unittest.mock import patch

import numpy as np

import simgui
from simgui import inside, labs
from simgui.engine import lanes, threads
from simgui.engine.program import Program
from simgui.errors import Diverged, SimguiError
from simgui.experiments.plans import Sweep
from simgui.experiments.rollouts import RolloutRunner
from simgui.formats import native, toml_text
from simgui.formats.network import write_network
from simgui.formats.tables import write_table
from simgui.model.copies import deep_copy
from simgui.reinforcement import maps
from simgui.reinforcement.episodes import EpisodeRun
from tests.simulation.moves import MEASURES, Moves

_REASONS = ("cannot run at a time step", "no longer fits its neurons", "is not registered with", "could not be made")
_CURVE = re.compile(r"\n\[episodes]\n(.+\n)+")
"""Like a recording, the learning curve is gone once a run has followed a Reset."""


def text(sim):
    return native.network_text(sim.model)


def moment(sim):
    """All that a rewind brings back."""
    world = {
        name: write_table(sim.model, name)
        for name, table in sim.model.tables.items()
        if table.in_world and name != "episode"
    }
    return toml_text.dumps({"texts": []} | world | write_network(sim.model) | {"texts": []})


def contents(model):
    """Quicker than its text. Declarations and matrices count by their addresses."""
    cells = {
        (name, column): table[column][table["id"].argsort()]
        for name, table in model.tables.items()
        for column in ("id", *table.fields, *table.state_columns)
        if len(table)
    }
    values = {name: value for name, value in vars(model).items() if not name.startswith("_")}
    return (
        {key: cell.tolist() for key, cell in cells.items() if key[1][:6] != "state_" or cell.any()},
        values,
        {**model.names},
    )


def same(first, second, what):
    if first != second:
        lines = [set(each.splitlines()) for each in (first, second)]
        differing = [sorted(own - other)[:2] for own, other in (lines, lines[::-1])]
        raise AssertionError(f"{what}:\n{differing[0]}\n{differing[1]}")


@contextmanager
def unless_unrunnable():
    """Only divergence, too long a step, a stranded synapse or a missing environment may stop what was accepted."""
    try:
        yield
    except SimguiError as error:
        if not isinstance(error, Diverged) and not any(reason in str(error) for reason in _REASONS):
            raise


def run(sim, steps):
    with unless_unrunnable():
        sim.run(steps)


class Monkey:
    def __init__(self, seed, folder, *, interpreted=None, runs=True, scale=1):
        self.sim, self.seed, self.folder, self.runs = simgui.Simulation(seed), seed, folder, runs
        self.sim.engine.interpreted = seed % 2 == 1 if interpreted is None else interpreted
        self.moves = Moves(self.sim, seed, scale)
        self.whims = self.moves.whims
        self.steps = 0
        self.log, self.refusals = [], Counter()
        self._start, self._moments = text(self.sim), {}
        self._others = [self.undo] * 3 + [self.redo] * 2 + [self.reset, self.save_and_load, self.chart]
        self._others += [self.run] * 8 + [self.rewind] * 2 + [self.go_to_dot, self.record, self.walk] if runs else []
        self._others += [self.set_variable] + ([self.sweep_and_cut, self.another_dt] if runs else [])
        self._others += [self.evolve, self.check_lab, self.ask_policy, self.run_episodes, self.analyse] if runs else []

    def play(self, moves):
        for _ in range(moves):
            move = self.whims.choice(self._others) if self.whims.chance(0.35) else self.moves.pick()
            self.log.append(move.__name__)
            try:
                move() if move in self._others else self.edit(move)
            except Exception as error:
                error.add_note(f"seed {self.seed}, move {len(self.log)}, after {self.log[-6:]}")
                raise

    def edit(self, move):
        sim = self.sim
        before, position = contents(sim.model), sim.history.position
        try:
            move()
        except SimguiError:
            self.refusals[move.__name__] += 1
            assert (contents(sim.model), sim.history.position) == (before, position), "a refusal changed something"
        else:
            run(sim, 0)

    def run(self, advance=None):
        sim, first = self.sim, self.sim.steps
        self._moments = {step: kept for step, kept in self._moments.items() if step < first} | {first: moment(sim)}
        with unless_unrunnable():
            (advance or sim.run)(self.whims.choice([1, 2, 5] if sim.engine.interpreted else [1, 3, 25, 120]))
        self.steps += sim.steps - first

    def run_episodes(self):
        sim = self.sim
        if sim.environment.episodic and sim.model.run.acts and sim.steps == sim.timeline.end:
            # An episode may never end, so it is run in part, as the window does.
            self.run(lambda steps: EpisodeRun(sim, 2).advance(steps))

    def undo(self, redo=False):
        step = self.sim.steps
        self.sim.redo() if redo else self.sim.undo()
        if self.sim.steps != step or "Re" in f"{self.sim.history.undo_title}{self.sim.history.redo_title}":
            self._moments = {}
        run(self.sim, 0)

    def redo(self):
        self.undo(redo=True)

    def reset(self):
        self.sim.reset()

    def rewind(self):
        sim = self.sim
        if steps := [step for step in self._moments if sim.timeline.start <= step < sim.steps]:
            now, present = sim.steps, moment(sim)
            sim.rewind(step := self.whims.choice(steps))
            same(self._moments[step], moment(sim), "a rewound moment differs")
            if self.whims.chance(0.3):
                sim.run(now - step)
                same(present, moment(sim), "the replay differs")

    def go_to_dot(self):
        if self.sim.gauge.datapoints and self.sim.gauge.dimensions:
            self.sim.gauge.go_to(self.whims.randrange(self.sim.gauge.datapoints))
            self._moments = {}

    def walk(self):
        self._moments = {step: kept for step, kept in self._moments.items() if step < self.sim.steps}
        if self.sim.model.period <= 20:
            with unless_unrunnable():
                self.moves.any(self.sim.world.creatures).push_towards(*self.moves.spot())

    def record(self):
        for trace in self.sim.traces[:-2]:
            trace.stop()
        with suppress(SimguiError):
            self.sim.record(self.moves.thing(), self.whims.choice([None, None, "spikes", "voltage", "rate"]))

    def set_variable(self):
        with suppress(SimguiError):
            thing = self.moves.thing()
            if names := list(getattr(thing, "state", ())):
                thing.state[name := self.whims.choice(names)] = 0.25
                assert (np.ravel(thing.state[name]) == 0.25).all()

    def sweep_and_cut(self):
        """A sweep's run, done twice, ends as a copy does that is run in pieces."""
        sim = self.sim
        copy = simgui.Simulation(model=deep_copy(sim.model))
        runner = RolloutRunner(deep_copy(sim.model), Sweep(duration=3, reset=False))
        copy.engine.interpreted = runner.sim.engine.interpreted = sim.engine.interpreted
        with unless_unrunnable():
            for steps in (1, 2):
                copy.run(steps)
            for _ in range(2):
                runner.run({}, sim.seed)
                same(moment(copy), moment(runner.sim), "a sweep's run differs")

    def another_dt(self):
        """The time stays, and Undo brings back all else."""
        sim, before, time = self.sim, moment(self.sim), self.sim.time
        with suppress(SimguiError):
            sim.dt /= 2
            assert sim.time == time
            sim.undo()
            self._moments = {}
        same(before, moment(sim), "undoing a change of the time step leaves something")

    @contextmanager
    def on_copies(self):
        """They run as the simulation does, and may be refused."""
        usual, interpreted = Program.run, self.sim.engine.interpreted
        with patch.object(Program, "run", lambda *given: usual(*given[:3], interpreted)), suppress(SimguiError):
            yield

    def evolve(self):
        """One Undo takes it back."""
        sim, before, position = self.sim, moment(self.sim), self.sim.history.position
        brief = {"evaluations": 4, "population": 4, "steps": 1, "starts": 1, "fresh_starts": 2, "workers": 1}
        with self.on_copies():
            simgui.evolve(sim, self.whims.choice(MEASURES), grow=self.whims.chance(0.5), **brief)
        if sim.history.position != position:
            self.undo()
        same(before, moment(sim), "undoing an evolution leaves something")

    def check_lab(self):
        before = text(self.sim)
        with self.on_copies():
            labs.check(labs.student_copy(self.sim), 1)
        same(before, text(self.sim), "checking a lab changed it")

    def ask_policy(self):
        before = text(self.sim)
        if self.sim.environment.episodic and self.sim.model.period <= 20:
            with self.on_copies():
                self.sim.policy()(np.zeros(len(self.sim.environment.observations())))
        same(before, text(self.sim), "asking for an action changed something")

    def analyse(self):
        sim, before = self.sim, text(self.sim)
        analyses = [simgui.value_map, lambda _: simgui.fixed_points(self.moves.any(sim.neurons))]
        if not sim.engine.interpreted:  # these are always compiled
            analyses += [simgui.predict, inside.cluster_tree, inside.receptive_fields, inside.preferred_inputs]
            analyses += [partial(inside.decision_regions, resolution=3), partial(inside.fixed_points, starts=3)]
        for analysis in analyses:
            # Interpreted, a whole value map would take minutes.
            with self.on_copies(), patch.multiple(maps, _MOVES=1, _ACROSS=2):
                analysis(sim)
        same(before, text(sim), "an analysis changed something")

    def chart(self):
        for plot in self.sim.plots:
            with suppress(SimguiError):
                plot.numbers()

    def save_and_load(self):
        sim = self.sim
        sim.save(path := self.folder / "monkey.net", overwrite=True)
        loaded = simgui.load(path)
        loaded.engine.interpreted = sim.engine.interpreted
        same(text(sim), text(loaded), "the opened file differs")
        if self.runs and sim.steps == sim.timeline.end:  # in the past, it would repeat edits that no file holds
            first = sim.steps
            self.run()
            run(loaded, sim.steps - first)
            # No file holds earlier branches, so after one the gauge may date its visits differently.
            seen = moment if sim.timeline.branch or sim.timeline.given_up else text
            same(seen(sim), seen(loaded), "the opened file has another future")
            assert sim.gauge.states.tolist() == loaded.gauge.states.tolist()

    def undo_all_and_redo_all(self):
        sim, undone = self.sim, 0
        end = text(sim)
        while sim.undo():
            undone += 1
        assert not any(len(table) for name, table in sim.model.tables.items() if name not in ("creatures", "episode"))
        if not self.runs:
            same(self._start, text(sim), "undoing all leaves something")
        assert all(sim.redo() for _ in range(undone))
        same(*(_CURVE.sub("", each) for each in (end, text(sim))), "redoing all gives something else")


class ThreadedMonkey(Monkey):
    """Runs on two threads, and compares with a copy on one. Hundreds of cells are split as if they were thousands."""

    def __init__(self, seed, folder):
        super().__init__(seed, folder, interpreted=False, scale=40)
        self.shared_steps = 0

    def play(self, moves):
        with patch.object(lanes, "LEAST_WORK", 50), patch.multiple(threads, _SHORTEST_SHARED=0, _chosen=2):
            super().play(moves)

    def run(self, advance=None):
        sim, first = self.sim, self.sim.steps
        alone, is_new = simgui.Simulation(model=deep_copy(sim.model)), first == sim.timeline.end
        super().run(advance)
        if is_new and sim.steps > first:  # in the past, it repeats edits that no copy holds
            with threads.one_thread():
                run(alone, sim.steps - first)
            same(moment(alone), moment(sim), "two threads give other bits than one")
            self.shared_steps += (sim.steps - first) * bool(len(sim.engine.program(sim.taps())._forks))
