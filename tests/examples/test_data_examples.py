import numpy as np
import pytest

import simgui
from simgui import training


def test_the_digits_are_named_in_a_file_until_a_drawing_joins_them(tmp_path):
    sim = simgui.load("catastrophic-interference")
    sim.save(path := tmp_path / "digits.net")
    assert "pixels =" not in path.read_text("utf-8") and len(simgui.load(path).training.samples.pixels) == 901
    training.add_image(sim, np.eye(8), "1")
    sim.save(path)
    assert np.array_equal(simgui.load(path).training.samples.pixels, sim.training.samples.pixels)


@pytest.mark.parametrize("classes", ["[]", "[11]", "7", '[["1"]]'])
def test_a_file_that_names_no_digits_is_refused(tmp_path, classes):
    empty = "format = 2\n[network]\nneurons = []\nlinks = []\n"
    (path := tmp_path / "bad.net").write_text(f'{empty}[training]\nsamples = {{kind = "digits", classes = {classes}}}')
    with pytest.raises(simgui.SimguiError, match="digits from 0 to 9"):
        simgui.load(path)


def test_overfitting_shows_and_both_remedies_work():
    plain, stopped, decayed = (
        simgui.train(simgui.load("overfitting"), **changes) for changes in ({}, {"patience": 5}, {"weight_decay": 1})
    )
    assert plain.curve[-1, 1] < 0.02 and plain.validation[-1, 1] > 2 * plain.validation[:, 1].min()
    assert stopped.stopped_early and stopped.accuracy > plain.accuracy
    assert abs(decayed.validation[-1, 1] - decayed.curve[-1, 1]) < 0.15


def test_a_reservoir_predicts_the_chaotic_series_only_with_its_echo():
    sim = simgui.load("chaotic-series")
    spread, error = sim.training.samples.inputs.std(), simgui.train(sim).error
    sim["reservoir"].radius = 0.01
    training.start_afresh(sim)
    assert round(float(spread), 2) == 0.23 and error < spread / 10
    assert simgui.train(sim).error > 10 * error


def test_new_digits_wipe_out_the_old_unless_they_are_interleaved():
    sim = simgui.load("catastrophic-interference")
    assert simgui.train(sim).accuracy > 0.95
    training.keep_scoring(sim)
    training.use_digits(sim, range(5, 10))
    result = simgui.train(sim)
    assert result.accuracy > 0.95 and result.earlier.accuracy < 0.05
    training.use_digits(sim)
    result = simgui.train(sim)
    assert min(result.accuracy, result.earlier.accuracy) > 0.93
