import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLineEdit

import simgui
from simgui import rules
from simgui.training_data.parts import TRAINING

LEFT = Qt.MouseButton.LeftButton


class Pupil:
    def __init__(self, user):
        self.user, self.feature = user, user.window.features["training"]

    def open(self, name):
        self.user.window.session.open(simgui.load(name))
        return self.user.window.sim

    def page(self, name):
        tabs, page = self.feature.panel.tabs, self.feature.panel.pages[name]
        self.user.qtbot.mouseClick(tabs.tabBar(), LEFT, pos=tabs.tabBar().tabRect(tabs.indexOf(page)).center())
        assert page.isVisible()
        self.feature.panel.catch_up()
        return page

    def do(self, id_):
        self.user.until(self.feature.panel.isVisible)
        self.user.press(id_)
        self.user.until(lambda: not (self.feature.controller.busy or self.feature.playing))

    def reads(self, words):
        self.user.until(lambda: words in self.feature.panel.status.text())

    def type_cell(self, view, row, column, text):
        view.setCurrentIndex(view.model().index(row, column))
        view.edit(view.currentIndex())
        editor = next(each for each in view.findChildren(QLineEdit) if each.isVisible())
        self.user.qtbot.keyClicks(editor, text)
        self.user.qtbot.keyClick(editor, Qt.Key.Key_Return)
        self.user.until(lambda: view.state() != view.State.EditingState)


@pytest.fixture
def pupil(user):
    return Pupil(user)


def test_from_an_empty_canvas_to_a_trained_network_and_a_trial(user, window, pupil):
    sim = window.sim
    assert "training" not in window.panels
    user.choose("task-perceptual-decision")
    assert list(sim.groups.name) == ["task", "memory", "choice"]
    untrained = sim["memory->choice"].weight
    pupil.do("train")
    pupil.reads("right on 50,000 fresh trials")
    assert pupil.feature.controller.score.accuracy >= 0.885
    loss = pupil.page("Learning").views[0].chart.points[0].y
    assert loss[-20:].mean() < loss[0] / 2
    curve, confusion = (view.chart for view in pupil.page("Results").views)
    assert [line.name for line in curve.points] == ["network", "ideal observer"]
    assert confusion.image.values.sum() == 50_000

    page = pupil.page("Trial")
    with sim.edit("Quicken"):
        sim.speed = 1000
    for trials in (1, 2):
        pupil.do("play-trial")
        assert sim.steps == 22 * trials
    user.until(lambda: page.caption.text().startswith("Trial 2") and page.views[1].chart.points[3].y[-1] >= 0)
    assert [line.y[-1] for line in page.views[1].chart.points[3:6]] == pytest.approx(sim["choice"].activation, abs=1e-5)

    user.press("undo")
    user.press("undo")
    assert np.array_equal(sim["memory->choice"].weight, untrained)
    pupil.reads("Press Train")


def test_stop_keeps_what_was_learned_and_continue_carries_on(user, window, pupil):
    sim, controller = pupil.open("xor"), pupil.feature.controller
    user.type(pupil.page("Settings").recipe.editors["steps"], "100000000")
    user.press("train")
    user.until(lambda: controller.done[0] > 50)
    pupil.do("stop-training")
    trainer, step = controller.trainer, controller.trainer.step
    pupil.reads(f"Stopped at step {step:,}")
    assert sim.history.undo_title == "Train"
    user.press("continue-training")
    user.until(lambda: trainer.step > step)
    other = pupil.open("xor")
    user.until(lambda: not controller.busy)
    assert other.history.undo_title is None and sim.history.undo_title == "Train"


def test_a_large_network_is_looked_at_in_the_background(window, pupil):
    simgui.build_network(window.sim, "perceptual-decision", units=200)
    pupil.user.choose("training-panel")
    pupil.user.until(lambda: "163,803 weights" in pupil.feature.panel.summary.text())


def test_an_imported_table_leaves_the_panel_closed(window, pupil, tmp_path):
    sim = simgui.load("xor")
    sim.files.imported.add(tmp_path / "xor.zip")
    window.session.open(sim)
    assert not pupil.feature.dock.shown


def test_new_asks_before_it_drops_a_training_run(user, window, pupil):
    sim = pupil.open("xor")
    user.type(pupil.page("Settings").recipe.editors["steps"], "100000000")
    user.press("train")
    asked = user.will_answer("Cancel")
    user.choose("new")
    assert "still running" in asked[0] and window.sim is sim and pupil.feature.controller.busy


def test_the_other_output_of_xor_and_a_reason_not_to_train(user, window, pupil):
    sim = pupil.open("xor")
    user.until(pupil.feature.panel.isVisible)
    QApplication.processEvents()
    user.click(sim["direct"])
    user.choose("train-outputs")
    pupil.do("train")
    assert pupil.feature.controller.score.accuracy <= 0.75
    sim["direct"].rule = rules.Binary()
    pupil.reads("'Without' has the Binary rule")


def test_a_pasted_table_is_edited_and_gets_a_network(user, window, pupil):
    user.choose("training-panel")
    user.pick(pupil.feature.panel.source, "Random dots")
    user.press("undo")
    source = pupil.feature.panel.source
    user.until(lambda: source.currentIndex() < 0)
    user.qtbot.keyClick(source, Qt.Key.Key_End)
    page, sim = pupil.page("Table"), window.sim
    QApplication.clipboard().setText("legs\twings\tanimal\n1\t0\tcat\n0,5\t1\tbird\n0\t0\tfish\n")
    user.qtbot.mouseClick(page.editor.buttons["paste"], LEFT)
    pupil.type_cell(page.editor.view, 3, 0, "0.9")
    pupil.type_cell(page.editor.view, 3, 1, "0")
    pupil.type_cell(page.editor.view, 3, 2, "cat")
    assert sim.training.table.labels == ("cat", "bird", "fish", "cat")
    pupil.do("build-network")
    pupil.do("train")
    pupil.reads("100.0% right on 4 rows")
    page.editor.view.selectRow(1)
    user.qtbot.mouseClick(page.buttons["show"], LEFT)
    user.until(lambda: sim["outputs"].status.startswith("bird"))


def _paste_at(user, view, row, column, text):
    view.setFocus()
    view.setCurrentIndex(view.model().index(row, column))
    QApplication.clipboard().setText(text)
    user.keys("Ctrl+V")
    data = user.window.sim.model[TRAINING].dataset()
    return {each.name: data.texts(place) for place, each in enumerate(data.columns)}, data


def test_the_keys_paste_and_copy_words_as_well_as_numbers(user, window, pupil):
    sim = pupil.open("xor")
    user.qtbot.mouseClick((page := pupil.page("Table")).buttons["clear"], LEFT)
    sim.neurons.delete()
    view = pupil.page("Table").editor.view
    table, data = _paste_at(user, view, 0, 0, "Hours\tCourse\tResult\n9\tArt\tpass\n1\tLaw\tfail\n")
    assert table == {"Hours": ["9", "1"], "Course": ["Art", "Law"], "Result": ["pass", "fail"]}
    assert data.having("target") == [2]
    table, _ = _paste_at(user, view, 2, 0, "Hours\tCourse\tResult\n7,5\tOld Norse\tpass\n2\t\n")
    assert table["Hours"][2:] == ["7.5", "2"] and table["Course"][2:] == ["Old Norse", ""]
    assert table["Result"][2:] == ["pass", ""]
    assert _paste_at(user, view, 0, 0, "many")[0] == table and "'Hours'" in window.statusBar().message.text()
    assert _paste_at(user, view, 0, 2, "fail\tnew\n")[0]["input 4"] == ["new", "", "", ""]
    user.keys("Ctrl+Z")
    user.until(lambda: len(page.editor.columns) == 3)
    for column in range(3):  # with spaces and gaps
        view.clearSelection()
        view.selectColumn(column)
        user.keys("Ctrl+C")
        assert _paste_at(user, view, 0, column, QApplication.clipboard().text())[0] == table
    assert _paste_at(user, view, 0, 0, "TRUE\t\n\n1,234\tArt\n12,345.5")[0]["Hours"] == ["1", "", "1234", "12345.5"]
    user.keys("Ctrl+Z")
    user.until(lambda: page.editor.values[0, 0] == 9)
    view.clearSelection()
    view.selectRow(2)
    user.keys("Ctrl+C")
    assert QApplication.clipboard().text() == "7.5\tOld Norse\tpass\n"


def test_a_typed_table_keeps_its_targets_last(user, window, pupil):
    sim = pupil.open("xor")
    page = pupil.page("Table")
    user.qtbot.mouseClick(page.editor.buttons["add-column"], LEFT)
    assert sim.training.table.names == ("a", "b", "input 3", "xor")
    assert sim.training.table.values[1].tolist() == [0, 1, 0, 1]
    page.editor.view.setCurrentIndex(page.editor.view.model().index(0, 0))
    user.qtbot.mouseClick(page.editor.buttons["remove-column"], LEFT)
    assert sim.training.table.names == ("b", "input 3", "xor")


def test_smells_are_recorded_by_button(user, window, pupil):
    sim = pupil.open("object-detector")
    user.qtbot.mouseClick(pupil.page("Table").buttons["clear"], LEFT)
    user.choose("record-smells")
    user.choose("record-smell")
    assert sim.training.table.values.shape == (501, 8)


def test_layers_are_added_after_the_selected_group(user, window):
    sim = window.sim
    window.session.select(sim.add_stimulus("in", [1, 0]))
    for id_ in ("add-lstm", "add-softmax"):
        user.choose(id_)
    assert sim.groups.stage.tolist() == [0, 1, 2] and len(sim.projections) == 3
    user.press("step")
    user.until(lambda: sim.steps == 1)
    assert sim.groups[2].activation.sum() == pytest.approx(1)


def test_showing_a_row_keeps_the_score(user, pupil):
    pupil.open("xor")
    pupil.do("test-network")
    user.qtbot.mouseClick(pupil.page("Table").buttons["show"], LEFT)
    user.until(lambda: user.window.sim.steps)
    assert pupil.feature.controller.score


def test_a_trial_does_not_play_on_in_the_next_file(pupil):
    pupil.open("decision-task")
    pupil.feature.play_trial()
    pupil.open("xor")
    assert not pupil.feature.playing


def test_the_table_page_outlasts_clearing_and_another_task_starts_with_no_curve(user, pupil):
    pupil.open("xor").training.recipe = {"steps": 5}
    pupil.do("train")
    page = pupil.page("Table")
    user.qtbot.mouseClick(page.buttons["clear"], LEFT)
    pupil.feature.panel.catch_up()
    assert page.isVisible() and page.buttons["more"].isVisible()
    user.choose("task-go-no-go")
    pupil.feature.panel.catch_up()
    assert (
        not page.isVisible()
        and not pupil.feature.controller.can_continue
        and pupil.page("Learning").views[0].chart.empty
    )


def test_curve_and_score_come_back_with_the_file_and_follow_undo(user, pupil, tmp_path):
    sim, controller = pupil.open("xor"), pupil.feature.controller
    sim.training.recipe = {"steps": 20}
    pupil.do("train")
    score = str(controller.score)
    user.press("undo")
    assert pupil.page("Learning").views[0].chart.empty and not controller.score and not controller.can_continue
    user.press("redo")
    pupil.reads(score)
    sim.save(tmp_path / "handed-in.net")
    sim = pupil.open(tmp_path / "handed-in.net")
    pupil.reads(score)
    assert pupil.page("Learning").views[0].chart.points[0].x[-1] == 20
    assert pupil.page("Results").views[1].chart.image.values.sum() == 4
    pupil.do("test-network")
    assert not sim.files.modified
    sim.links.weight = 0.1
    pupil.reads("It has changed since it scored")
    user.press("undo")
    pupil.reads(score)
    pupil.do("continue-training")
    assert pupil.page("Learning").views[0].chart.points[0].x.tolist() == list(range(1, 41))


def test_a_table_is_shown_without_a_copy_and_an_edit_leaves_the_old_one_whole(user, pupil):
    sim = pupil.open("xor")
    user.until(pupil.feature.panel.isVisible)
    page, old = pupil.page("Table"), sim.model[TRAINING].table
    assert page.editor.values is old.values
    pupil.type_cell(page.editor.view, 0, 0, "7")
    assert page.editor.values is sim.model[TRAINING].table.values
    assert (old.values[0, 0], page.editor.values[0, 0]) == (0, 7)


def test_a_large_network_is_opened_with_its_score(pupil, tmp_path):
    sim = simgui.Simulation()
    simgui.build_network(sim, "perceptual-decision", units=200)
    result = simgui.train(sim, steps=1, batch=1, trials=8)
    sim.save(tmp_path / "large.net")
    pupil.open(tmp_path / "large.net")
    pupil.reads(str(result))


def test_train_takes_what_is_being_typed_and_turns_to_the_curve(user, pupil):
    pupil.open("xor")
    user.until(pupil.feature.panel.isVisible)
    field = pupil.page("Settings").recipe.editors["steps"]
    field.selectAll()
    user.qtbot.keyClicks(field, "7")
    pupil.do("train")
    assert pupil.feature.panel.pages["Learning"].isVisible() and pupil.feature.controller.record.steps == 7
