"""The compiled loop that makes a program's calls, and that of the threads which help it.

`table` has the address of each call and of its arguments, and `forks` the bounds of each fork's lanes in it. Each
visit to a fork has a ticket, which only grows. A lane is done by the first thread that claims it with that ticket.
"""

from simgui.engine.threads import LANES, LINE, RUN
from simgui.model.columns import Ids
from simgui.numba_internals import atomic_load, atomic_maximum, atomic_store, call_address
from simgui.rules.kernel_tools import HALT, STEP, TICKET

_SPINS = 5000
"""How often to look for a helper's result, which takes some microseconds, before trying to do its lane instead."""


def loop(table: Ids, forks: Ids, signals: Ids, clock: Ids, steps: int) -> None:
    lanes, helped = forks.shape[1] - 1, False
    for _ in range(steps):
        row, first_ticket = 0, (clock[TICKET] // max(len(forks), 1) + 1) * len(forks)
        for fork in range(len(forks)):
            _call(table, row, forks[fork, 0])
            ticket, row = first_ticket + fork, forks[fork, lanes]
            atomic_store(clock, TICKET, ticket)
            _call(table, forks[fork, 0], forks[fork, 1])
            # Even a look at a claim slows the helper down, so there is none while all of them keep up.
            spins, helped = _SPINS * helped, True
            for lane in range(1, lanes):
                if not _is_done(signals, lane, ticket, spins) and _attempt(table, forks, signals, lane, ticket):
                    spins, helped = 0, False
            for lane in range(1, lanes):
                while not _is_done(signals, lane, ticket, _SPINS):
                    pass
        _call(table, row, len(table))
        clock[STEP] += 1
        if clock[HALT]:
            return


def serve(table: Ids, forks: Ids, signals: Ids, clock: Ids, lane: int, run: int) -> None:
    """Do one lane of each fork for as long as this run lasts."""
    seen = 0
    while atomic_load(signals, RUN) == run:
        ticket = atomic_load(clock, TICKET)
        if ticket != seen:
            seen = ticket
            _attempt(table, forks, signals, lane, ticket)


def make_calls(table: Ids) -> None:
    """A part of a step, for a loop in Python."""
    _call(table, 0, len(table))


def _attempt(table: Ids, forks: Ids, signals: Ids, lane: int, ticket: int) -> bool:
    """Do a lane unless another thread has claimed it. Returns whether this one did."""
    claimed = LANES + 2 * lane * LINE
    if atomic_load(signals, claimed) < ticket and atomic_maximum(signals, claimed, ticket) < ticket:
        _call(table, forks[ticket % len(forks), lane], forks[ticket % len(forks), lane + 1])
        atomic_store(signals, claimed + LINE, ticket)
        return True
    return False


def _is_done(signals: Ids, lane: int, ticket: int, spins: int) -> bool:
    while spins and atomic_load(signals, LANES + (2 * lane + 1) * LINE) != ticket:
        spins -= 1
    return spins > 0


def _call(table: Ids, first: int, stop: int) -> None:
    for row in range(first, stop):
        call_address(table[row, 0], table[row, 1])
