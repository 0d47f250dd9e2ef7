"""One run of a sweep, as it is sent to a worker."""

import io
import pickle
import tempfile
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import cloudpickle

from simgui.editing import paths
from simgui.ensembles.parts import Decoders
from simgui.errors import FileError, SimguiError
from simgui.experiments.plans import Sweep
from simgui.experiments.rollouts import Outcome, RolloutRunner, measured, set_up
from simgui.experiments.saving import SWEEP
from simgui.formats import native
from simgui.measures import Measure, offered
from simgui.model import Model
from simgui.model.copies import shallow_copy
from simgui.simulation import Simulation, load

_worker = threading.local()


@dataclass(frozen=True)
class Run:
    changes: dict[str, Any]
    seed: int
    settings: Sweep

    @property
    def setup(self) -> str:
        """Equal for runs that differ only in their seed. A worker does those in a row, which is far quicker."""
        return repr(self.changes)

    def simulation(self, snapshot: bytes) -> Simulation:
        """As it stands before its first step. `snapshot` is from `snapshot_of`, never from a file."""
        sim = Simulation(model=pickle.loads(snapshot))
        set_up(sim, self.settings, self.changes, self.seed)
        return sim

    def __call__(self, snapshot: bytes) -> Outcome:
        key = snapshot, self.settings, tuple(self.changes)
        return kept_by_worker(key, lambda: RolloutRunner(unpacked(snapshot), self.settings)).run(
            self.changes, self.seed
        )


@dataclass(frozen=True)
class FileRun:
    """A file as it was handed in. Without measures it takes those saved in it, or else the one that suits it."""

    source: str
    settings: Sweep
    world: str | None = None
    seed: int | None = None
    changes: Sequence[tuple[str, str]] = ()

    def __call__(self, _snapshot: bytes) -> Outcome:
        sim = load(self.source)
        if self.world is not None:
            sim.world.open(self.world)
        if self.seed is not None:
            sim.seed = self.seed
        for path, value in self.changes:
            paths.assign(sim, path, value)
        sizes = {"neurons": float(sim.neuron_count), "links": float(sim.link_count)}
        measures = self.settings.measures or sim.model[SWEEP].measures or offered(sim)[:1]
        outcome = measured(sim, self.settings.replace(measures=measures))
        return Outcome(sizes | outcome.values, outcome.problem, outcome.cautions)


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, thing: object) -> object:
        """Functions that were given in Python go along, so that a run can solve for them again."""
        if isinstance(thing, Decoders):
            return Decoders, (thing.values, thing.function)
        return super().reducer_override(thing)


def snapshot_of(sim: Simulation) -> bytes:
    try:
        with tempfile.TemporaryFile() as file:  # unlike copying in memory, this lets the window's thread go on
            pickler = _Pickler(file)
            pickler.dump(shallow_copy(sim.model))
            pickler.clear_memo()
            pickler.dump([kind for kind in Measure.kinds.values() if not kind.__module__.startswith("simgui.")])
            file.seek(0)
            return file.read()
    except OSError as error:
        raise no_room(error) from None
    except (pickle.PicklingError, TypeError) as error:
        raise SimguiError(f"a Python function cannot be sent to the workers ({error}); type it as a formula") from None


def text_of(snapshot: bytes) -> bytes:
    """Its network as the text of a `.net` file, which is how results keep it."""
    return native.network_text(pickle.loads(snapshot)).encode()


def snapshot_from(text: bytes, saved_with: str) -> bytes:
    """The inverse of `text_of`."""
    try:
        return snapshot_of(Simulation(model=native.parse(text.decode(errors="replace")).model))
    except SimguiError as error:
        raise FileError(f"the network that was saved with the {saved_with} is damaged: {error}") from None


def kept_by_worker[Kept](key: object, make: Callable[[], Kept]) -> Kept:
    """What `make` gave this thread last time, as long as the key is the same."""
    if getattr(_worker, "key", None) != key:
        _worker.key = _worker.kept = None  # first, so that two large networks are never held at once
        _worker.kept, _worker.key = make(), key
    return _worker.kept


def unpacked(snapshot: bytes) -> Model:
    """After the model come the measures that a script has declared, which no worker could import."""
    stream = io.BytesIO(snapshot)
    model = pickle.load(stream)
    Measure.kinds.update({kind.kind: kind for kind in pickle.load(stream)})
    return model


def no_room(error: OSError) -> FileError:
    return FileError(f"the network could not be copied to the temporary folder: {error.strerror or error}")
