"""What a measure must declare. A measure is named by text such as `rate:cells`."""

from collections.abc import Iterable, Sequence
from types import UnionType
from typing import TYPE_CHECKING, Any, ClassVar

from simgui import plugins
from simgui.editing import paths
from simgui.editing.groups import Groups
from simgui.editing.handles import Rows
from simgui.editing.neurons import Neurons
from simgui.editing.recording import Recording, Spikes, Trace
from simgui.errors import InvalidValue, SimguiError, suggest
from simgui.spec import register

if TYPE_CHECKING:
    from simgui.simulation.simulation import Simulation


class Measure:
    """Made just before a run of `steps`. `of` is the text after the colon. Its docstring is its tooltip."""

    kinds: ClassVar[dict[str, type[Measure]]] = {}
    kind: ClassVar[str]
    title: ClassVar[str]
    joiner: ClassVar[str] = "of"
    unit: ClassVar[str] = ""
    rank: ClassVar[int] = 100
    """Of the measures that suit a network, the lowest in rank is its usual one."""
    lower_is_better: ClassVar[bool] = False
    """Whether evolution makes it small, as for an error."""
    repeatable: ClassVar[bool] = False
    """Whether one object serves many runs from the same start. Its recordings are cleared, and `restart` is called."""
    selecting = False
    """Whether networks are chosen by it, as in evolution. It must then leave out whatever is kept for testing."""
    width = 1
    """How many numbers it records in a step."""

    def __init_subclass__(cls) -> None:
        if "kind" in vars(cls):
            register(Measure.kinds, cls.kind, cls)

    def __init__(self, sim: Simulation, of: str, steps: int) -> None:
        self.sim = sim

    @classmethod
    def offers(cls, sim: Simulation, selection: Sequence[Rows]) -> Iterable[str]:
        """What it could sensibly be taken of, best first."""
        return ()

    @classmethod
    def note_selection(cls, sim: Simulation) -> None:
        """Make any edits that follow from the network's having been chosen by it."""

    def restart(self) -> None:
        """Forget the last run."""

    def take(self) -> None:
        """Called after each stretch of the run, so that recordings need not grow."""

    def value(self) -> float:
        """Called once the run has ended."""
        raise NotImplementedError


def parse(text: str) -> tuple[type[Measure], str]:
    """The kind of measure, and what it is taken of."""
    plugins.load()
    kind, _, of = (part.strip() for part in str(text).partition(":"))
    if kind.lower() not in Measure.kinds:
        raise InvalidValue("", f"'{kind}' is not a measure; {suggest(kind, Measure.kinds)}")
    return Measure.kinds[kind.lower()], of


def title_of(text: str) -> str:
    """Such as "Firing rate of cells (Hz)"."""
    try:
        kind, of = parse(text)
    except SimguiError:
        return text
    return kind.title + (of and f" {kind.joiner} {shortened(of)}") + (kind.unit and f" ({kind.unit})")


def shortened(path: str) -> str:
    """A long list of names, for an axis or a label."""
    names = path.split(", ")
    if len(path) <= 40 or len(names) == 1:
        return path
    return f"{names[0]} and {len(names) - 1:,} more" + "".join(names[-1].partition(".")[1:])


def offered(sim: Simulation, selection: Sequence[Rows] = ()) -> list[str]:
    """The measures that suit this network, best first."""
    kinds = sorted(Measure.kinds.values(), key=lambda kind: kind.rank)
    texts = (f"{kind.kind}:{of}" if of else kind.kind for kind in kinds for of in kind.offers(sim, selection))
    return list(dict.fromkeys(texts))


def subject(sim: Simulation, path: str, kind: type | UnionType, wanted: str) -> Any:
    """The handle that `path` names, which must be of the class `kind`. `wanted` says that in words."""
    thing, field = paths.resolve(sim, path) if path else (None, "")
    if field or not isinstance(thing, kind):
        raise InvalidValue("", f"should name {wanted} after the colon")
    return thing


def one_quantity(recording: Recording, problem: str) -> Trace:
    """Refuses spikes, and a trace of several variables."""
    if not (isinstance(recording, Trace) and len(recording.variables) == 1):
        raise InvalidValue("", problem)
    return recording


def spikes_of(sim: Simulation, of: str) -> Spikes:
    """A recording of those that spike among the neurons that `of` names, or else among all."""
    neurons = Neurons.of(sim, subject(sim, of, Neurons | Groups, "neurons or a group") if of else sim.neurons)
    return sim.record(neurons[neurons.spiking], "spikes")


def require_steps(amount: float) -> float:
    if not amount:
        raise InvalidValue("", "needs a run of at least one step")
    return amount
