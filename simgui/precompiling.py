"""Fills the compile cache for a first visit, so that the first Play starts at once: python -m simgui.precompiling"""

import simgui
from simgui import gauge
from simgui.editing.smoothing import compiled_smooth


def precompile() -> None:
    """The example that opens at the first start, and what the tutorial builds."""
    sim = simgui.load("first-steps")
    sim.record(sim.world.creature)
    sim.step()
    sim = simgui.Simulation()
    sim.draw_link(*sim.add_neurons(2))
    sim.step()
    gauge.compile_kernels()
    compiled_smooth()


if __name__ == "__main__":
    precompile()
