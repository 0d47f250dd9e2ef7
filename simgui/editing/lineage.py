"""How the branches of a run descend from each other."""

import math

RESTART = -1
"""The cut of a branch whose clock was set to a moment of no known past, as by Reset."""
RETIMED = -2
"""The cut of a branch that carries on with another time step. What came before happened, but cannot be replayed."""


class Lineage:
    """Branches are numbered from 0. Each later one leaves its parent at a cut: the last step that the two share."""

    def __init__(self, forks: tuple[tuple[int, int], ...] = ()) -> None:
        self._forks = list(forks)
        """The parent and cut of branch 1, 2 and so on."""
        self.present = len(forks)
        self._shared: tuple[int, list[float]] = (0, [math.inf])

    def fork(self, cut: int) -> None:
        self._forks.append((self.present, cut))
        self.present = len(self._forks)

    def restarted(self) -> Lineage:
        return Lineage((*self._forks, (self.present, RESTART)))

    def cuts_since(self, branch: int) -> list[int]:
        """Those on the way from a branch to the present one, in order."""
        present, back, onward = self.present, [], []
        while branch != present:
            if branch > present:
                branch, cut = self._forks[branch - 1]
                back.append(cut)
            else:
                present, cut = self._forks[present - 1]
                onward.append(cut)
        return back + onward[::-1]

    @property
    def shared(self) -> list[float]:
        """For each branch, the last step that it has in common with the present one."""
        if self._shared[0] != self.present or len(self._shared[1]) <= len(self._forks):
            branch, known = self.present, {self.present: math.inf}
            while branch:
                parent, cut = self._forks[branch - 1]
                known[parent], branch = min(known[branch], cut), parent
            for branch, (parent, cut) in enumerate(self._forks, 1):
                known.setdefault(branch, min(known[parent], cut))
            self._shared = self.present, [known[branch] for branch in range(len(known))]
        return self._shared[1]
