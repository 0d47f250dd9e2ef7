"""The settings of an evolution and what has come of it, which travel with the file. Everything is named by text."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Self

from simgui.experiments.plans import Parameter
from simgui.model.columns import Floats
from simgui.spec import Spec, param

MAX_GENES = 20_000
MAX_VARIED = 100
MAX_EVALUATIONS = 10_000_000
MAX_KEPT = 20_000_000
"""How many numbers the champions of all generations may hold together."""
PATH = r"[\w.\[\]]+(?:(?:->|-)[\w.\[\]]+)*"
"""What a measure in a formula can be taken of without braces."""


class Settings(Spec):
    """What may vary, what counts as fitness, and how to search."""

    parameters: tuple[Parameter, ...] = param(
        (), "Each with a range, or none. With none, all weights and biases vary.", max_length=MAX_VARIED, internal=True
    )
    fitness: str = param(
        "", "A measure, or a formula of measures. Empty takes what suits the network.", max_length=2000, internal=True
    )
    creature: str = param(
        "", "Only this creature's brain evolves, while the others stay as they are.", refers="creatures", none="All"
    )
    evaluations: int = param(5000, "How many networks to try.", title="Networks", ge=4, le=MAX_EVALUATIONS)
    goal: float | None = param(None, "It stops once this fitness is reached.")
    grow: bool = param(False, "Also add neurons and links, as NEAT does.")
    most_neurons: int = param(6, "How many neurons may be added.", title="New neurons", ge=0, le=50)
    recurrent: Literal["auto", True, False] = param(
        "auto",
        "Whether new links may form loops, which give a memory. Auto allows them in a network that has sensors.",
        title="Loops",
        titles={True: "Yes", False: "No"},
    )
    steps: int = param(
        0, "How long a run lasts at most. 0 is the environment's move limit, or else 1,000 steps.", ge=0, le=10**9
    )
    episodes: int = param(1, "How many episodes make a run. A network that learns needs many.", ge=1, le=10**6)
    starts: int = param(3, "Each network is scored by the mean of so many runs, with other seeds.", ge=1, le=1000)
    random_start: bool = param(True, "Each run puts the creatures in another place, facing another way.")
    fresh_starts: int = param(20, "How many runs give the final score.", ge=1, le=10_000, advanced=True)
    population: int = param(0, "How many networks make a generation; 0 chooses.", ge=0, le=10_000, advanced=True)
    spread: float = param(1.0, "How widely the first generation is scattered.", gt=0, le=1000, advanced=True)

    def unused(self) -> set[str]:
        return set() if self.grow else {"most_neurons", "recurrent"}

    def renamed(self, path: Callable[[str], str]) -> Self:
        """With each path as `path` rewrites it."""

        def measure(text: str) -> str:
            kind, colon, of = text.partition(":")
            return kind + colon + path(of)

        def term(found: re.Match[str]) -> str:
            if found[1] is not None:
                return f"{{{measure(found[1])}}}"
            return new if re.fullmatch(rf"[\w-]+:{PATH}", new := measure(found[0])) else f"{{{new}}}"

        terms = rf"\{{([^{{}}]*)\}}|[a-z][a-z-]*:{PATH}"
        fitness = re.sub(terms, term, self.fitness) if is_formula(self.fitness) else measure(self.fitness)
        parameters = [each.replace(path=path(each.path)) for each in self.parameters]
        return self.replace(parameters=parameters, fitness=fitness, creature=path(self.creature))


def is_formula(fitness: str) -> bool:
    """Rather than one measure alone, whose names may hold spaces and commas."""
    return fitness.count(":") > 1 or bool(re.search(r"^\s*[-−\d]|\s[-−]|[-−]\s|[+*/^(){}<]|(?<!-)>", fitness))


class Score(Spec):
    """Of the network that was chosen in the end, on runs that took no part in choosing it."""

    generation: int = param(..., "Whose champion it is, from 0.", ge=0)
    mean: float = param(..., "Its fitness.")
    error: float = param(0.0, "The standard error of that mean.", ge=0)
    starts: int = param(1, "How many runs it is the mean of.", ge=1)


@dataclass(frozen=True, eq=False)
class Lineage:
    """What has come of an evolution. Never changed."""

    settings: Settings
    network: bytes
    """The `.net` text of the network that it began with."""
    fitnesses: Floats
    """Generations by networks, with -inf or inf for a failed run, and NaN for one that was not needed."""
    champions: Floats
    """Generations by genes."""
    score: Score | None

    @property
    def nbytes(self) -> int:
        return len(self.network) + self.fitnesses.nbytes + self.champions.nbytes
