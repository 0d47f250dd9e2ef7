import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPointF, Qt, QTimer
from PySide6.QtWidgets import QComboBox, QInputDialog

import simgui
from simgui import rules
from simgui.gui.forms.dialog import FormDialog
from simgui.gui.training.sources import pad_of
from tests.gui.test_training_panel import LEFT, Pupil

STROKES = {
    "0": [(4, 0.6), (2.5, 2), (2.3, 5), (3.5, 7.4), (5.2, 6.8), (5.8, 4), (5.2, 1.3), (4, 0.6)],
    "1": [(4.3, 0.3), (4, 7.7)],
    "3": [(2.3, 1), (4.5, 0.5), (5.3, 1.8), (3.8, 3.6), (5.8, 5), (5.3, 7), (2.5, 7.4)],
    "7": [(2.2, 0.6), (6, 0.6), (4.5, 4), (3, 7.6)],
}


@pytest.fixture
def pupil(user):
    user.window.resize(1024, 768)
    return Pupil(user)


def pixel(window, point):
    return window.canvas, window.canvas.camera.pixel(*point.toTuple()).toPoint()


def draw(user, points, keys=Qt.KeyboardModifier.NoModifier):
    pad, canvas = pad_of(user.window), user.window.canvas
    first, *rest = (pixel(user.window, pad.grid.topLeft() + QPointF(*pad.pitch * each))[1] for each in points)
    user.qtbot.mousePress(canvas, LEFT, keys, first)
    for point in rest:
        user.qtbot.mouseMove(canvas, point)
    user.qtbot.mouseRelease(canvas, LEFT, keys, rest[-1])
    user.until(lambda: user.window.sim.steps and user.window.player.ready())


def press_on_pad(user, id_):
    user.click(pixel(user.window, pad_of(user.window).buttons[id_][1].center()))


def fill_in(user, **values):
    dialog = user.dialog(FormDialog)
    for name, value in values.items():
        editor = dialog.form.editors[name]
        if value is True:
            user.tick(editor)
        else:
            (user.pick if hasattr(editor, "findText") else user.type)(editor, value)
    user.finish(dialog)


def column(cells, place):
    return [cells.index(row, place).data() for row in range(cells.rowCount())]


def test_the_network_reads_drawn_digits_and_takes_one_as_an_example(user, window, pupil):
    sim = pupil.open("draw-a-digit")
    pupil.do("train")
    assert pupil.feature.controller.score.accuracy > 0.95
    assert [line.name for line in pupil.page("Learning").views[0].chart.points] == ["training", "validation"]
    page = pupil.page("Pictures")
    user.until(lambda: page.cells.index(0, 0).data() == "0 → 0 ✓")
    assert "Alpaydin" in page.caption.text() and window.size().toTuple() == (1024, 768)
    for digit, points in STROKES.items():
        press_on_pad(user, "wipe-pad")
        assert not sim["inputs"].activation.any()
        draw(user, points)
        assert sim["outputs"].status.startswith(digit)
    drawing = sim["inputs"].activation
    draw(user, STROKES["1"], Qt.KeyboardModifier.ShiftModifier)
    assert sim["inputs"].activation.sum() < drawing.sum()
    user.press("undo")
    assert np.array_equal(sim["inputs"].activation, drawing)

    def name_it():
        user.pick((dialog := user.dialog(QInputDialog)).findChild(QComboBox), "7")
        user.qtbot.keyClick(dialog, Qt.Key.Key_Return)

    QTimer.singleShot(50, name_it)
    press_on_pad(user, "add-drawing")
    images = sim.training.samples
    assert (len(images.pixels), images.labels[-1]) == (1798, 7) and images.pixels[-1].ravel() == pytest.approx(drawing)
    user.until(lambda: page.view.visualRect(page.cells.index(2, 0)).isValid())
    user.qtbot.mouseClick(page.view.viewport(), LEFT, pos=page.view.visualRect(page.cells.index(2, 0)).center())
    assert np.array_equal(sim["inputs"].activation, images.pixels[2].ravel())


def test_each_cell_lies_in_its_feature_map_beside_its_kernel(window, pupil):
    sim = pupil.open("draw-a-digit")
    box = next(each for each in window.canvas.picture.scene().boxes if each.title == "convolution")
    places = box.places()
    assert [box.cell_at(QPointF(*place)) for place in places] == box.members.tolist()
    assert [box.tile_at(QPointF(*place)) for place in places[:5]] == [0, 1, 2, 3, 0]
    kernel = sim["convolution"].role.kernels[2, 0]
    assert box.kernels[2][1] == pytest.approx(kernel / np.abs(kernel).max())


def test_a_folder_of_dark_on_light_pictures_gets_a_dark_pen_and_an_autoencoder(user, window, pupil, tmp_path):
    for name, bar in (("level", np.s_[4:6, 1:-1]), ("upright", np.s_[1:-1, 4:6])):
        (folder := tmp_path / "bars" / name).mkdir(parents=True)
        pixels = np.full((12, 12), 255, np.uint8)
        pixels[bar] = 0
        Image.fromarray(pixels).save(folder / "one.png")
    user.will_name(tmp_path / "bars")
    user.choose("open-pictures")
    fill_in(user, size="6", colour=True)
    sim = window.sim
    assert sim.training.samples.shape == (6, 6, 3) and pupil.feature.panel.pages["Pictures"].isVisible()
    press_on_pad(user, "wipe-pad")
    draw(user, [(2.5, 0.5), (2.5, 5.5)])
    picture = sim["inputs"].activation.reshape(6, 6, 3)
    assert picture[:, 2].max() < 0.2 and picture[:, 5].min() == 1
    user.choose("design-network")
    fill_in(user, units="3", autoencoder=True)
    assert [len(group) for group in sim.groups] == [108, 3, 108]
    user.press("undo")
    assert "convolution" in sim and not sim.training.autoencoder


def test_irises_are_credited_and_outputs_stand_beside_the_targets(user, window, pupil):
    user.choose("use-iris")
    page = pupil.page("Table")
    assert "Fisher" in page.used.text()
    user.until(lambda: sum("✗" in text for text in column(page.editor.outputs, 0)) > 30)
    user.type(pupil.page("Settings").recipe.editors["epochs"], "50")
    pupil.do("train")
    assert pupil.feature.controller.record.steps == 50 * 4
    pupil.page("Table")
    user.until(lambda: sum("✓" in text for text in column(page.editor.outputs, 0)) > 140)
    assert column(page.editor.outputs, 0)[0] == "setosa ✓" and column(page.editor.outputs, 1).count("held out") == 29
    user.press("design-network")
    user.pick((dialog := user.dialog(FormDialog)).form.editors["kind"], "LSTM")
    user.qtbot.keyClick(dialog, Qt.Key.Key_Return)
    assert "rows are learned in no order" in dialog.error.text()
    fill_in(user, kind="Dense", autoencoder=True)
    user.until(lambda: column(page.editor.outputs, 0)[0].count(",") == 3)


@pytest.fixture
def trials(user, tmp_path):
    """The answer is the bit before, and is not scored at first."""
    random, lines = np.random.default_rng(0), ["Bit,Answer,Run"]
    for trial in range(60):
        bits = random.integers(2, size=8 + trial % 3).tolist()
        lines += [f"{bit},{answer},t{trial}" for bit, answer in zip(bits, ["", *bits], strict=False)]
    (path := tmp_path / "steps.csv").write_text("\n".join(lines))
    user.will_name(path)


def test_the_inserted_recurrent_network_learns_sequences_from_a_table(user, window, pupil, trials):
    sim = window.sim
    sim.insert("simple-recurrent", inputs=1, hidden=4, outputs=1)
    user.choose("open-sequences")
    fill_in(user, target="Answer (column 2)")
    assert sim.training.samples.lengths[:4].tolist() == [8, 9, 10, 8]
    sim.training.recipe = {"steps": 200, "rate": 0.05}
    pupil.do("train")
    pupil.reads("100.0% right on 11 held-out trials")
    page = pupil.page("Sequences")
    user.until(lambda: sum("✓" in text for text in column(page.cells, 2)) == 540 - 60)
    page.view.selectRow(8)
    user.qtbot.mouseClick(page.play, LEFT)
    assert sim.steps == 9 and page.chart.chart.x.title.startswith("Step of trial 2")


@pytest.mark.parametrize("kind", ["Reservoir", "Spiking reservoir"])
def test_a_reservoir_replaces_the_usual_network_and_is_replaced(user, window, pupil, trials, kind):
    user.choose("open-sequences")
    fill_in(user, target="Answer (column 2)")
    for choice in (kind, "Recurrent"):
        user.choose("design-network")
        fill_in(user, kind=choice, units="30")
        assert [len(group) for group in window.sim.groups] == [1, 30, 1]
        assert window.sim["hidden"].neurons.spiking.all() == (choice == "Spiking reservoir")


def test_a_task_gets_a_leaky_layer_under_dales_law(user, window, pupil):
    sim = pupil.open("decision-task")
    user.choose("design-network")
    fill_in(user, kind="Leaky", units="10", excitatory="0.8")
    assert list(sim.groups.name) == ["task", "memory", "choice"]
    assert sim["memory"].role.excitatory == 0.8 and isinstance(sim["memory"].role, rules.Leaky)


def test_the_grammar_is_learned_and_a_start_is_continued(user, window, pupil):
    user.choose("use-grammar")
    window.sim.training.recipe = {"steps": 100}
    page = pupil.page("Text")
    assert isinstance(window.sim["embedding"].role, rules.Embedding)
    pupil.do("train")
    user.qtbot.keyClicks(page.start, "otter nibbles")
    user.until(lambda: set(page.chart.chart.x.ticks[:4]) == set(simgui.training.datasets.WORD_CLASSES["food"]))
    user.qtbot.keyClicks(page.start, " zebra")
    user.until(lambda: "'zebra' is not among" in page.chart.chart.hint)


def test_a_text_is_typed_by_letter_and_another_is_opened(user, window, pupil, tmp_path):
    user.choose("training-panel")
    user.pick(pupil.feature.panel.source, "Text")
    page, sim = pupil.page("Text"), window.sim
    user.pick(page.by, "By letter")
    user.qtbot.keyClicks(page.editor, "Abba. Baba.")
    user.qtbot.mouseClick(page.use, LEFT)
    assert "task" not in sim  # which the arrow keys chose on their way
    assert list(sim["outputs"].neurons.label) == [".", "a", "b"]
    (path := tmp_path / "words.txt").write_text("Ab ba.")
    user.will_name(path)
    user.press("open-text")
    assert (page.editor.toPlainText(), sim.training.samples.by) == ("Ab ba.", "letter")
    user.pick(page.by, "By word")
    assert sim.training.samples.vocabulary == [".", "ab", "ba"]
    pupil.reads("Design builds a new network")
    user.press("undo")
    user.until(lambda: page.by.currentData() == "letter")


def test_one_set_after_another_shows_both_scores(user, window, pupil):
    pupil.open("catastrophic-interference").training.recipe = {"steps": 100}
    pupil.do("train")
    user.choose("keep-scoring")
    user.choose("use-high-digits")
    pupil.do("train")
    pupil.reads("of the earlier set")
    kept = pupil.page("Learning").views[1].chart.points[-1]
    assert kept.name == "earlier set" and kept.y[0] > 0.9 > 0.2 > kept.y[-1]
    user.choose("keep-scoring")
    assert window.sim.training.earlier is None


def test_early_stopping_says_that_it_stopped(user, pupil):
    pupil.open("overfitting")
    user.until(pupil.feature.panel.isVisible)
    user.type(pupil.page("Settings").recipe.editors["patience"], "5")
    pupil.do("train")
    pupil.reads("Stopped early at step")


def test_bad_sources_are_explained_and_change_nothing(user, window, pupil, tmp_path):
    sim = pupil.open("decision-task")
    (tmp_path / "gap.csv").write_text("run,x,y\n1,0.5,1\n1,,0\n2,0.1,1\n")
    for id_, path, cause in (
        ("open-pictures", tmp_path, "a folder of PNG or JPEG pictures for each class"),
        ("open-sequences", tmp_path / "gap.csv", "row 2 has no 'x'"),
    ):
        user.will_name(path)
        user.choose(id_)
        dialog = user.dialog(FormDialog)
        user.qtbot.keyClick(dialog, Qt.Key.Key_Return)
        assert cause in dialog.error.text()
        user.finish(dialog, Qt.Key.Key_Escape)
    user.choose("design-network")
    dialog = user.dialog(FormDialog)
    user.pick(dialog.form.editors["kind"], "Dense")
    user.qtbot.keyClick(dialog, Qt.Key.Key_Return)
    assert "has no memory" in dialog.error.text()
    assert "memory" in sim and sim.history.undo_title is None


def test_the_table_becomes_one_series_in_pieces(user, window, pupil):
    simgui.use_table(window.sim, np.arange(100.0) % 7, np.arange(100.0) / 3)
    user.choose("table-as-sequences")
    fill_in(user, length="25")
    assert window.sim.training.samples.lengths.tolist() == [25] * 4 and "hidden" in window.sim
