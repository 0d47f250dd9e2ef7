import re

import numpy as np
import pytest

import simgui
from simgui.errors import SimguiError
from simgui.formats import native
from simgui.training.circuit import Circuit
from simgui.training.fingerprint import fingerprint
from simgui.training_data.parts import TRAINED


def trained(source):
    if source in ("xor", "decision-task"):
        sim = simgui.load(source)
    else:
        sim, rows = simgui.Simulation(), np.random.default_rng(0).normal(size=(30_000, 2))
        simgui.use_table(sim, rows, rows[:, 0] if source == "amounts" else ["ab"[int(x > 0)] for x in rows[:, 0]])
        simgui.build_network(sim)
    return sim, simgui.train(sim, steps=6, trials=40)


@pytest.mark.parametrize("source", ["xor", "decision-task", "amounts", "classes"])
def test_curve_and_score_are_saved_and_undone_with_the_weights(source, tmp_path):
    sim, result = trained(source)
    sim.save(tmp_path / "a.net")
    again = simgui.load(tmp_path / "a.net")
    record = again.model[TRAINED]
    np.testing.assert_array_equal(record.curve, result.curve)
    assert str(record.score) == str(result) and np.array_equal(record.score.confusion, result.confusion)
    assert record.score.fit is None or len(record.score.fit[0]) <= 5000
    assert record.fingerprint == fingerprint(Circuit(again))
    assert native.network_text(again.model) == native.network_text(sim.model)
    assert sim.history.undo_title == "Train" and sim.history.undo() and sim.model[TRAINED] is None
    assert record.fingerprint != fingerprint(Circuit(sim))
    assert sim.history.redo() and str(sim.model[TRAINED].score) == str(result)
    simgui.training.start_afresh(sim)
    assert sim.model[TRAINED] is None


def test_a_damaged_record_is_refused_by_name():
    head, tail = native.network_text(trained("xor")[0].model).split("[trained]")
    for key, value in [
        ("steps", "2"),
        ("accuracy", "1.5"),
        ("curve", "'u1:AQ=='"),
        ("curve", f"'u1:{'AQEB' * 500}'"),
        ("confusion", "'u1:AQE='"),
        ("fit", "3"),
        ("fit", "'f8:'"),
    ]:
        with pytest.raises(SimguiError, match="trained"):
            native.parse(head + "[trained]" + re.sub(f"(?m)^{key} = .*", f"{key} = {value}", tail, count=1))
