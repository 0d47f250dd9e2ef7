import simgui
from simgui.model.edits import Assign


def test_a_late_result_leaves_undo_and_redo_to_the_user():
    sim = simgui.Simulation()
    history = sim.history
    sim.add_neuron("a")
    mark = history.mark
    sim.add_neuron("slip")
    sim.add_neuron("undone")
    history.undo()
    before = sim.files.state
    history.backdate(mark, "Result", Assign("notes", ("found",)))
    assert sim.files.state != before
    assert history.redo() and "undone" in sim
    assert history.undo() and history.undo() and "slip" not in sim and sim.notes == ["found"]
    assert history.undo_title == "Result" and history.undo() and not sim.notes and "a" in sim
