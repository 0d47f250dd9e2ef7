"""The compiled loop that makes a program's calls, and that of the threads which help it.

`table` has the address of each call and of its arguments, and `forks` the bounds of each fork's lanes in it. Each
visit to a fork has a ticket, which only grows. A lane is done by the first thread that claims it with that ticket.
"""

from simgui.engine.threads import LANES, LINE, RUN, TICKET
from simgui.model.columns import Ids
from simgui.numba_internals import atomic_load, atomic_maximum, atomic_store, call_address
from simgui.rules.kernel_tools import HALT, STEP


def loop(table: Ids, forks: Ids, signals: Ids, clock: Ids, steps: int) -> None:
    lanes = forks.shape[1] - 1
    for _ in range(steps):
        row, first_ticket = 0, (signals[TICKET] // max(len(forks), 1) + 1) * len(forks)
        for fork in range(len(forks)):
            _call(table, row, forks[fork, 0])
            ticket, row = first_ticket + fork, forks[fork, lanes]
            atomic_store(signals, TICKET, ticket)
            _call(table, forks[fork, 0], forks[fork, 1])
            for lane in range(1, lanes):
                _attempt(table, forks, signals, lane, ticket)
            for lane in range(1, lanes):
                while atomic_load(signals, LANES + (2 * lane + 1) * LINE) != ticket:
                    pass
        _call(table, row, len(table))
        clock[STEP] += 1
        if clock[HALT]:
            return


def serve(table: Ids, forks: Ids, signals: Ids, lane: int, run: int) -> None:
    """Do one lane of each fork for as long as this run lasts."""
    seen = 0
    while atomic_load(signals, RUN) == run:
        ticket = atomic_load(signals, TICKET)
        if ticket != seen:
            seen = ticket
            _attempt(table, forks, signals, lane, ticket)


def make_calls(table: Ids) -> None:
    """A part of a step, for a loop in Python."""
    _call(table, 0, len(table))


def _attempt(table: Ids, forks: Ids, signals: Ids, lane: int, ticket: int) -> None:
    claimed = LANES + 2 * lane * LINE
    if atomic_load(signals, claimed) < ticket and atomic_maximum(signals, claimed, ticket) < ticket:
        _call(table, forks[ticket % len(forks), lane], forks[ticket % len(forks), lane + 1])
        atomic_store(signals, claimed + LINE, ticket)


def _call(table: Ids, first: int, stop: int) -> None:
    for row in range(first, stop):
        call_address(table[row, 0], table[row, 1])
