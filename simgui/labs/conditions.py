"""What a step can demand of the student's network. Each condition runs on a copy, from Reset."""

from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple, Self

from pydantic import model_validator

from simgui.editing.neurons import Neuron
from simgui.errors import InvalidValue, SimguiError
from simgui.experiments.plans import Sweep
from simgui.model import Model
from simgui.model.copies import deep_copy
from simgui.progress import through
from simgui.spec import Choice, param
from simgui.wording import counted
lazy from simgui import measures
lazy from simgui.editing import paths
lazy from simgui.experiments.rollouts import RolloutRunner

MAX_ROWS, MAX_RUNS, _MOST_TEXT = 256, 100, 10_000


class Verdict(NamedTuple):
    passed: bool | None
    """None where this copy cannot tell, as for an answer in a student's copy."""
    demand: str
    finding: str = ""
    error: str = ""
    """Why it could not be checked."""

    def __str__(self) -> str:
        return f"{self.demand} {self.finding}".strip()


class Condition(Choice):
    def demand(self) -> str:
        """What it asks for, as a sentence."""
        raise NotImplementedError

    def test(self, model: Model, seed: int) -> tuple[bool, str]:
        """Whether it holds, and what was found. It must leave `model` as it is, and may raise `SimguiError`."""
        raise NotImplementedError

    def renamed(self, path: Callable[[str], str]) -> Self:
        """With each path that it holds as `path` rewrites it."""
        return self


class _Bounded(Condition):
    at_least: float | None = param(None, "The lowest value that passes.", none="any")
    at_most: float | None = param(None, "The highest value that passes.", none="any")

    def cautions(self, dt: float) -> dict[str, str]:
        if self.at_least is None and self.at_most is None:
            return {"at_most": "Set a bound, or any value passes."}
        crossed = self.at_least is not None and self.at_most is not None and self.at_least > self.at_most
        return {"at_most": "This is below the lower bound, so nothing passes."} if crossed else {}

    def _holds(self, value: float) -> bool:
        return (self.at_least is None or value >= self.at_least) and (self.at_most is None or value <= self.at_most)

    def _bounds(self) -> str:
        low, high = self.at_least, self.at_most
        if low is None or high is None:
            return f"at least {low:g}" if low is not None else f"at most {high:g}" if high is not None else "any value"
        return f"exactly {low:g}" if low == high else f"from {low:g} to {high:g}"


class Count(_Bounded):
    """How many neurons, links or other things there are."""

    kind = "count"
    of: Literal["neurons", "links", "inputs", "outputs", "groups", "objects", "walls"] = param(
        "neurons", "Neurons and links include those of groups. Inputs and outputs are wired to the world."
    )

    def demand(self) -> str:
        return f"Number of {self.of}: {self._bounds()}."

    def test(self, model: Model, seed: int) -> tuple[bool, str]:
        count = {
            "neurons": len(model.neuron_ids),
            "links": model.link_count,
            "inputs": int(model.neurons["sensor"].astype(bool).sum()),
            "outputs": int(model.neurons["motor"].astype(bool).sum()),
        }.get(self.of)
        count = len(model.tables[self.of]) if count is None else count
        return self._holds(count), f"There {'is' if count == 1 else 'are'} {count:,}."


class Measured(_Bounded, title="Measure"):
    """One of a sweep's measures, over one or more runs."""

    kind = "measure"
    measure: str = param(..., "Such as eaten, rate:cells or final:a->b.", min_length=1, max_length=_MOST_TEXT)
    duration: float = param(1000, "With 0, nothing runs and a setting is read.", title="Run for", ge=0, le=1e9)
    unit: Literal["steps", "seconds"] = param("steps", "What the duration counts.")
    runs: int = param(1, "Each has another seed. Marking uses seeds that students do not have.", ge=1, le=MAX_RUNS)
    random_start: bool = param(False, "Each run puts the creatures in another place, facing another way.")
    judged: Literal["each run", "their mean"] = param("each run", "What must lie within the bounds.", title="Judge")
    given: str = param(
        "",
        "Settings for the check, with semicolons between, as in current = 2; preferences.learning = false.",
        title="Set first",
        none="nothing",
        max_length=_MOST_TEXT,
    )

    @model_validator(mode="after")
    def _given_is_readable(self) -> Self:
        self.changes()
        return self

    def unused(self) -> set[str]:
        return {"judged"} if self.runs == 1 else set()

    def renamed(self, path: Callable[[str], str]) -> Self:
        kind, colon, of = self.measure.partition(":")
        parts = (part.partition("=") for part in self.given.split(";"))
        given = ";".join(path(name) + equals + value for name, equals, value in parts)
        return self.replace(measure=kind + colon + path(of), given=given)

    def changes(self) -> dict[str, str]:
        parts = [part.partition("=") for part in self.given.split(";") if part.strip()]
        if not all(path.strip() and value.strip() for path, _, value in parts):
            raise InvalidValue("given", "should be like a = 1; b = 0")
        return {path.strip(): value.strip() for path, _, value in parts}

    def demand(self) -> str:
        words = [f"{measures.title_of(self.measure)}: {self._bounds()}"]
        if self.duration:
            words.append(f"in {self.duration:,.10g} {'s' if self.unit == 'seconds' else 'steps'}")
        if self.runs > 1:
            how = "in each of" if self.judged == "each run" else "on average over"
            words.append(f"{how} {self.runs} runs" + " from random starts" * self.random_start)
        elif self.random_start:
            words.append("from a random start")
        if changes := self.changes():
            words.append("with " + " and ".join(f"{path} = {value}" for path, value in changes.items()))
        return ", ".join(words) + "."

    def test(self, model: Model, seed: int) -> tuple[bool, str]:
        settings = Sweep(
            measures=(self.measure,), duration=self.duration, unit=self.unit, random_start=self.random_start
        )
        runner, changes = RolloutRunner(deep_copy(model), settings), self.changes()
        values = [_run(runner, changes, seed + run)[self.measure] for run in through(range(self.runs))]
        if self.judged == "their mean" and self.runs > 1:
            mean = sum(values) / len(values)
            return self._holds(mean), f"The mean was {mean:.4g}."
        listed = ", ".join(f"{value:.4g}" for value in values)
        span = f"from {min(values):.4g} to {max(values):.4g}"
        return all(map(self._holds, values)), f"It was {listed if len(values) <= 6 else span}."


class TruthTable(Condition, title="Truth table"):
    """For each row, the inputs are held at its first values, and the outputs must come to its last ones."""

    kind = "truth-table"
    inputs: str = param("", "Neurons or stimuli, with commas between.", max_length=_MOST_TEXT)
    outputs: str = param("", "Neurons or read-outs, with commas between.", max_length=_MOST_TEXT)
    rows: tuple[tuple[float, ...], ...] = param((), "The inputs, and then the outputs.", max_length=MAX_ROWS)
    steps: int = param(10, "How long the network gets for each row.", ge=1, le=10**6)
    tolerance: float = param(0.25, "How far off an output may be, either way.", ge=0)

    @property
    def names(self) -> tuple[list[str], list[str]]:
        """Of the inputs, and of the outputs."""
        return _split(self.inputs), _split(self.outputs)

    def renamed(self, path: Callable[[str], str]) -> Self:
        return self.replace(inputs=path(self.inputs), outputs=path(self.outputs))

    def cautions(self, dt: float) -> dict[str, str]:
        return {"rows": fault} if (fault := self._fault()) else {}

    def demand(self) -> str:
        inputs, outputs = map(", ".join, self.names)
        return f"Truth table from {inputs} to {outputs}: {counted(len(self.rows), 'row')} must be right."

    def test(self, model: Model, seed: int) -> tuple[bool, str]:
        if fault := self._fault():
            raise SimguiError(fault)
        inputs, outputs = self.names
        settings = Sweep(measures=tuple(f"final:{name}" for name in outputs), duration=self.steps)
        runner, wrong = RolloutRunner(deep_copy(model), settings), []
        held: dict[str, object] = {"mode": "none", "preferences.learning": False}
        held |= {f"{name}.clamped": True for name in inputs if isinstance(paths.resolve(runner.sim, name)[0], Neuron)}
        for row in through(self.rows):
            given = dict(zip(inputs, row, strict=False))
            found = _run(runner, held | given, seed)
            for name, wanted in zip(outputs, row[len(inputs) :], strict=True):
                if abs((value := found[f"final:{name}"]) - wanted) > self.tolerance:
                    case = " and ".join(f"{each} = {level:g}" for each, level in given.items())
                    wrong.append(f"With {case}, {name} is {round(value, 3) + 0:g} but should be {wanted:g}.")
                    break
        more = f" {len(wrong)} rows are wrong." if len(wrong) > 1 else ""
        return not wrong, wrong[0] + more if wrong else ""

    def _fault(self) -> str:
        inputs, outputs = self.names
        if not (inputs and outputs and self.rows):
            return "The table needs inputs, outputs and rows."
        width = len(inputs) + len(outputs)
        return "" if {len(row) for row in self.rows} == {width} else f"Each row needs {width} numbers."


def _split(names: str) -> list[str]:
    return [name.strip() for name in names.split(",") if name.strip()]


def _run(runner: RolloutRunner, changes: Mapping[str, object], seed: int) -> dict[str, float]:
    outcome = runner.run(changes, seed)
    if outcome.problem:
        raise SimguiError(outcome.problem)
    return outcome.values
