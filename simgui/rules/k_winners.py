"""k-winners-take-all: the inhibition within a layer, in short."""

from typing import Any

import numpy as np

from simgui.rules.arrays import Flags, Floats, Ids
from simgui.rules.competition import GradedGroup, clear_unheld
from simgui.rules.operators import operator
from simgui.rules.roles import Block
from simgui.spec import param


def _weaker(values: Floats, i: int, j: int) -> bool:
    return values[i] < values[j] or (values[i] == values[j] and i > j)


def _sink(values: Floats, heap: Ids, place: int) -> None:
    """Restore a heap that has its weakest member first."""
    while 2 * place + 1 < len(heap):
        child = 2 * place + 1
        child += child + 1 < len(heap) and _weaker(values, heap[child + 1], heap[child])
        if not _weaker(values, heap[child], heap[place]):
            return
        heap[place], heap[child], place = heap[child], heap[place], child


@operator(writes="activation", scratch="heap answers")
def keep_winners(binary: int, held: Flags, heap: Ids, answers: Floats, activation: Floats) -> None:
    """Silence all but the `len(heap)` most active. One that is not active at all never wins."""
    for i in range(len(answers)):
        answers[i] = activation[i]
    for i in range(len(heap)):
        heap[i] = i
    for i in range(len(heap) // 2, -1, -1):
        _sink(answers, heap, i)
    for i in range(len(heap), len(answers)):
        if _weaker(answers, heap[0], i):
            heap[0] = i
            _sink(answers, heap, 0)
    for i in range(len(answers)):
        if not held[i] and answers[i] == answers[i]:  # a NaN stays, so that divergence is noticed
            wins = answers[i] > 0.0 and not _weaker(answers, i, heap[0])
            activation[i] = (1.0 if binary else answers[i]) if wins else 0.0


class KWinnersTakeAll(GradedGroup, title="k-winners-take-all"):
    """Its members answer their input, each starting from 0. Only the k most active stay on. The older wins a tie."""

    kind = "k-winners-take-all"
    k: int = param(2, "How many members may be active at once.", title="Winners (k)", ge=1, le=10**6)
    binary: bool = param(False, "Winners become 1, instead of keeping their activation.")

    def lower(self, block: Block) -> None:
        clear_unheld(block)
        size = len(block.activation)
        scratch: Any = np.zeros(min(self.k, size), np.int64), np.zeros(size)
        block.update.append((keep_winners, (int(self.binary), block.clamped, *scratch, block.activation)))


class KWinnersPopulation(KWinnersTakeAll, title="k winners"):
    """A population of graded neurons in which only the k most active stay on."""

    kind, noun = "k-winners-population", "population"
    hand_placed = False
