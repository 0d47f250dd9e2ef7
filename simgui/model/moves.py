"""The moves of an episode in an environment whose own state cannot be copied. Making them again brings it back."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from simgui.model.columns import Floats

Action = int | tuple[float, ...]
MAX_SAVED_MOVES = 1_000_000
BYTES_PER_MOVE = 240
_EXACT = 2**53 - 1


def fingerprint(before: float, action: Action) -> float:
    """A number that stands for an episode so far. It fits a state variable, and is the same in every process."""
    return float(hash((before, action)) & _EXACT)


@dataclass(slots=True, eq=False, repr=False)
class Move:
    """A move and, through `previous`, all before it. It never changes.

    The first of an episode is the reset, whose `action` is the seed. One read from a file may lack its results.
    """

    previous: Move | None
    action: Action
    fingerprint: float
    observation: bytes = b""
    """As doubles."""
    reward: float = 0.0
    ended: bool = False

    def since(self, known: Move | None) -> list[Move]:
        """The moves after `known` up to this one, or all of them if that is not among them."""
        moves, move = [], self
        while not (known and move.fingerprint == known.fingerprint):
            moves.append(move)
            if move.previous is None:
                break
            move = move.previous
        return moves[::-1]

    def plain(self) -> dict[str, Any]:
        """The episode so far, as `from_plain` takes it."""
        first, *moves = self.since(None)
        levels = [move.action for move in moves]
        return {
            "seed": first.action,
            "start": first.fingerprint,
            "levels": len(levels[0]) if levels and isinstance(levels[0], tuple) else 0,
            "actions": np.array(levels, float).ravel(),
            "observation": np.frombuffer(self.observation),
        }

    @staticmethod
    def from_plain(seed: int, start: float, levels: int, actions: Floats, observation: Floats) -> Move:
        """`levels` is how many numbers make an action, or 0 if an action is an index."""
        move = Move(None, seed, start)
        for action in map(tuple, actions.reshape(-1, levels).tolist()) if levels else map(int, actions.tolist()):
            move = Move(move, action, fingerprint(move.fingerprint, action))
        move.observation = observation.tobytes()
        return move

    def __reduce__(self) -> Any:
        """A long chain would overflow the stack."""
        return Move.from_plain, tuple(self.plain().values())

    def __deepcopy__(self, memo: Any) -> Move:
        return self
