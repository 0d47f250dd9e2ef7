"""Whether a network's time is told in seconds or in steps."""

from simgui.model import Model
from simgui.model.model import Run
from simgui.rules import Stimulus


def counts_seconds(model: Model) -> bool:
    """Discrete rules ignore the time step, so seconds would mean nothing for a network of those alone."""
    stimulated = any(isinstance(role, Stimulus) for role in model.groups["role"])
    return stimulated or model.period > 1 or model.run.dt != Run.field("dt").default
