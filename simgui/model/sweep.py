"""The settings of a sweep, which travel with the file. Everything is named by text, as on the command line."""

from typing import Annotated, Literal

from pydantic import Field

from simgui.spec import Spec, param

MAX_RUNS = 1_000_000
MAX_PARAMETERS = 10
MAX_MEASURES = 100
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
