"""What to say when the time step is too long for something."""

import decimal
import sys

from simgui.errors import InvalidValue
from simgui.rules.roles import Block

_DOWNWARDS = decimal.Context(prec=3, rounding=decimal.ROUND_DOWN)


def shorter_step(longest: float) -> str:
    """The start of a sentence that advises a time step of at most so many seconds."""
    return f"Use a time step of {float(_DOWNWARDS.create_decimal(f'{longest:.9g}')):g} s or less"


def refuse_steps(block: Block, noun: str, reason: str) -> None:
    """The error waits for a step to be asked for, so that the model can still be opened, shown and put right."""

    def refuse(first: int, count: int) -> None:
        problem = f"{noun} '{block.name}' cannot run at a time step of {block.dt:g} s"
        raise InvalidValue("", f"{problem}. {reason.rstrip('.')}")

    block.before(refuse, sys.maxsize)
