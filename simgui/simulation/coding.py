"""How well an encoder's spikes give its input back."""

import numpy as np

from simgui.errors import InvalidValue
from simgui.model.columns import Floats
from simgui.rules import Encoder
from simgui.simulation.simulation import Simulation
from simgui.spec import Spec, param

_MOST_STEPS = 50_000_000


class _Trial(Spec):
    seconds: float = param(1.0, "How long spikes are counted.", unit="s", gt=0, le=1e6)
    points: int = param(101, "How many values are tried.", ge=2, le=10_000)


def coding_curve(rule: Encoder, dt: float = 0.001, seconds: float = 1.0, points: int = 101) -> tuple[Floats, Floats]:
    """Values from v_min to v_max, and what is estimated for each from the spikes of an encoder that was given it."""
    if not isinstance(rule, Encoder):
        raise InvalidValue("rule", "should be an encoder, such as RegularEncoder()")
    trial, sim = _Trial(seconds=seconds, points=points), Simulation(dt=dt)
    if (steps := max(sim.steps_in(trial.seconds), 1)) * trial.points > _MOST_STEPS:
        limit = _MOST_STEPS // trial.points * sim.dt
        raise InvalidValue("seconds", f"should be at most {limit:g} for {trial.points:,} points at this time step")
    actual = np.linspace(rule.v_min, rule.v_max, trial.points)
    cells = sim.add_population("cells", trial.points, rule.replace(bias=0.0))
    sim.connect(sim.add_stimulus("values", actual), cells)
    spikes = sim.record(cells, "spikes")
    sim.timeline.run(steps)  # with no caution, since the curve is there to show what the time step does
    return actual, rule.estimate(spikes.times, spikes.neurons, trial.points, sim.time, sim.dt)
