"""Returns a simulation to its start."""

from typing import TYPE_CHECKING

from simgui.editing.neurons import Neurons, show_lesions
from simgui.model.columns import mapped
from simgui.model.delay_buffer import DelayBuffer
from simgui.model.edits import Assign, Edit, Update

if TYPE_CHECKING:
    from simgui.simulation.simulation import Simulation


def reset(sim: Simulation) -> None:
    """As one edit. Only weights keep their values."""
    model = sim.model
    edits: list[Edit] = [Assign("step", 0), Assign("transit", DelayBuffer()), Assign("last_move", None)]
    for name, table in model.tables.items():
        if starts := table.starts(leaving_out="weight"):
            edits.append(Update(name, table["id"].copy(), starts))
    matrices = model.projections["links"]
    if (stateful := mapped(matrices, lambda matrix: bool(matrix.state), bool)).any():
        fresh = mapped(matrices[stateful], lambda matrix: matrix.with_state(matrix.state_start, {}))
        edits.append(Update("projections", model.projections["id"][stateful], {"links": fresh}))
    with sim.edit("Reset"):
        sim.history.apply("", *edits)
        show_lesions(Neurons(sim, model.neurons.ids))
