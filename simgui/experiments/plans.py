"""The settings of a sweep and its results, which travel with the file. Everything is named by text."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from simgui.errors import InvalidValue
from simgui.model.columns import Floats, Ids
from simgui.spec import Spec, param

MAX_RUNS = 1_000_000
MAX_PARAMETERS = 10
MAX_MEASURES = 100
MAX_VALUES = 10_000_000
_MOST_TEXT = 1_000_000


class Parameter(Spec):
    """One thing to vary."""

    path: str = param(..., "What to vary, such as a->b or cells.damage.", min_length=1, max_length=_MOST_TEXT)
    values: str = param(..., "Such as 1, 2, 5 or 0 to 1 by 0.25.", max_length=_MOST_TEXT)


class Sweep(Spec):
    """What to vary, how long to run, and what to measure."""

    parameters: tuple[Parameter, ...] = param((), "Every combination is run.", max_length=MAX_PARAMETERS, internal=True)
    measures: tuple[Annotated[str, Field(max_length=_MOST_TEXT)], ...] = param(
        (), "Such as eaten or rate:cells. None takes what suits the network.", max_length=MAX_MEASURES, internal=True
    )
    duration: float = param(1000, "How long each run lasts.", title="Run for", ge=0, le=1e9)
    unit: Literal["steps", "seconds"] = param("steps", "What the duration counts.")
    seeds: int = param(10, "How many times to repeat each run, each time with other noise.", ge=1, le=MAX_RUNS)
    random_start: bool = param(False, "Each seed puts the creatures in another place, facing another way.")
    random_tuning: bool = param(False, "Each seed gives the ensembles other neurons.")
    random_wiring: bool = param(False, "Each seed draws the random links and weights of projections again.")
    reset: bool = param(True, "Each run starts as after Reset. Off: it carries on from the present moment.")

    def renamed(self, path: Callable[[str], str]) -> Self:
        """With each path as `path` rewrites it."""
        parameters = [each.replace(path=path(each.path)) for each in self.parameters]
        parts = (measure.partition(":") for measure in self.measures)
        return self.replace(parameters=parameters, measures=[kind + colon + path(of) for kind, colon, of in parts])


class Varied(Spec):
    """A parameter with its values spelt out."""

    path: str = param(..., "What is varied.", min_length=1, max_length=_MOST_TEXT)
    title: str = param("", "The same in words, for a chart.", max_length=_MOST_TEXT)
    values: tuple[Any, ...] = param(..., "Each value that it takes.", min_length=1)


class Plan(Spec):
    """All the runs of a sweep. They are numbered through the combinations of values and, within each, the seeds."""

    settings: Sweep = param(Sweep(), "As they stood.")
    parameters: tuple[Varied, ...] = param((), "What is varied.")
    measures: tuple[str, ...] = param(..., "What is measured.", min_length=1, max_length=MAX_MEASURES)
    seed: int = param(0, "The first seed.", ge=0, lt=2**63)

    @property
    def shape(self) -> tuple[int, ...]:
        return *(len(each.values) for each in self.parameters), self.settings.seeds

    @property
    def total(self) -> int:
        return math.prod(self.shape)

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if len({each.path for each in self.parameters}) < len(self.parameters):
            raise InvalidValue("parameters", "the same one is listed twice; list each once")
        if self.total > MAX_RUNS or len(self.parameters) > MAX_PARAMETERS:
            raise InvalidValue("", f"{self.total:,} runs: the limit is {MAX_RUNS:,}, over {MAX_PARAMETERS} parameters")
        if (values := self.total * len(self.measures)) > MAX_VALUES:
            raise InvalidValue("", f"runs times measures make {values:,} values; the limit is {MAX_VALUES:,}")
        return self


@dataclass(frozen=True, eq=False)
class Findings:
    """What has come of a plan. Never changed."""

    plan: Plan
    runs: Ids
    """The numbers of those that are done."""
    values: Floats
    """A row for each of them and a column for each measure, with NaN where it failed."""
    problems: dict[int, str]
    network: bytes
    """The `.net` text of what was swept, from which a run can be made again. Empty if it was too large."""
    cautions: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not all(_is_plain(value) for each in self.plan.parameters for value in each.values):
            raise InvalidValue("parameters", "a file can keep only values that are numbers, text or lists of numbers")

    @property
    def nbytes(self) -> int:
        return self.runs.nbytes + self.values.nbytes + len(self.network)


def _is_plain(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return all(isinstance(item, int | float) for item in value)
    return isinstance(value, str | float) or (isinstance(value, int) and abs(value) < 1e300)
