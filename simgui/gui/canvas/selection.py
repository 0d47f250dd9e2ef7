"""What is selected on the canvas, seen as the things that can be placed, linked or given a level."""

from collections.abc import Hashable, Iterable

import numpy as np

from simgui.editing.alignment import aligned, distributed
from simgui.editing.groups import Groups
from simgui.editing.handles import Rows
from simgui.editing.links import Links
from simgui.editing.neurons import Neurons
from simgui.editing.projections import Projections
from simgui.editing.texts import Texts
from simgui.gui.canvas.boxes import RADIUS
from simgui.gui.canvas.scene import Scene
from simgui.gui.shell.session import Session
from simgui.model.columns import Floats, unique
from simgui.simulation import Simulation

KINDS: tuple[type[Rows], ...] = (Neurons, Groups, Links, Projections, Texts)


def is_selected(session: Session, thing: Rows) -> bool:
    return thing.ids[0] in session.selected(thing.plural).ids


def everything(sim: Simulation) -> list[Rows]:
    """A box stands for its cells."""
    return [sim.neurons[~sim.neurons.cells], sim.groups, sim.links, sim.projections, sim.texts]


def all_neurons(session: Session) -> Neurons:
    """The selected neurons, and the members of the selected groups."""
    neurons, groups = session.selected(Neurons), session.selected(Groups)
    if not groups:
        return neurons
    others = neurons[~np.isin(neurons.column("group"), groups.ids)] if neurons else neurons
    return Neurons.of(session.sim, [others, groups])


def link_ends(things: Iterable[Rows]) -> list[Rows]:
    """The ends of links among these: each box, and all the neurons as one, loose groups' included."""
    boxes, sets = [], []
    for thing in things:
        if isinstance(thing, Groups):
            boxes += [group for group in Groups.__iter__(thing) if not group.role.hand_placed]
            sets.append(hand_placed(thing).neurons)
        elif isinstance(thing, Neurons):
            sets.append(thing)
    ids = unique(np.concatenate([np.zeros(0, np.int64), *(each.ids for each in sets)]))
    if not len(ids):
        return boxes
    neurons = Neurons(sets[0].sim, ids)
    return [neurons[0] if len(ids) == 1 else neurons, *boxes]


class Placement:
    """The selected things that have a place, as they lie now. Each neuron, group and text is one piece."""

    def __init__(self, session: Session, scene: Scene) -> None:
        self._sim = sim = session.sim
        neurons, groups, texts = (set_.ids for set_ in map(session.selected, (Neurons, Groups, Texts)))
        chosen_groups, chosen_texts = set(groups.tolist()), set(texts.tolist())
        outlines = [each for each in scene.outlines if each.id in chosen_groups]
        boxes = [each for each in scene.boxes if each.id in chosen_groups]
        notes = [each for each in scene.notes if each.id in chosen_texts]
        members = np.concatenate([neurons[:0], *(outline.members for outline in outlines)])
        alone = Neurons(sim, neurons[~np.isin(neurons, members)])
        alone = alone[~alone.cells]
        rects = [each.rect for each in (*outlines, *boxes, *notes)]
        self.centres: Floats = np.vstack([alone.positions, *(rect.center().toTuple() for rect in rects)])
        self.sizes: Floats = np.vstack([np.full((len(alone), 2), 2 * RADIUS), *(r.size().toTuple() for r in rects)])
        handles = (
            Neurons(sim, np.concatenate((alone.ids, members))),
            Groups(sim, [box.id for box in boxes]),
            Texts(sim, [note.id for note in notes]),
        )
        counts = [1] * len(alone) + [len(each.members) for each in outlines] + [1] * (len(boxes) + len(notes))
        pieces = np.split(np.repeat(np.arange(len(counts)), counts), np.cumsum([len(each) for each in handles[:2]]))
        self._parts = [
            (handle, own, np.column_stack((handle.column("x"), handle.column("y"))))
            for handle, own in zip(handles, pieces, strict=True)
            if len(handle)
        ]

    @property
    def height(self) -> float:
        edges = np.append(self.centres[:, 1] - self.sizes[:, 1] / 2, self.centres[:, 1] + self.sizes[:, 1] / 2)
        return float(np.ptp(edges)) if len(edges) else 0.0

    def shift(self, by: Floats, title: str = "Move", gesture: Hashable = None) -> None:
        """From where they lay, by one offset for all or one for each piece."""
        by = np.broadcast_to(by, self.centres.shape)
        with self._sim.edit(title, gesture):
            for handle, pieces, places in self._parts:
                x, y = (places + by[pieces]).round(1).T
                handle.set(x=x, y=y)

    def align(self, axis: str) -> None:
        self.shift(aligned(self.centres, axis) - self.centres, "Align")

    def distribute(self, axis: str) -> None:
        self.shift(distributed(self.centres, axis, self.sizes) - self.centres, "Distribute")


def hand_placed(groups: Groups) -> Groups:
    """Those of hand-placed neurons."""
    return Groups(groups.sim, groups.ids[np.array([role.hand_placed for role in groups.column("role")], bool)])
