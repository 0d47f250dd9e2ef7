import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QContextMenuEvent, QImage
from PySide6.QtWidgets import QApplication, QMenu

from simgui import rules
from simgui.editing.groups import Group
from simgui.editing.projections import Projection
from simgui.gui.drawing import theme
from simgui.gui.export import render
from simgui.gui.forms import FormDialog

KEYS = Qt.KeyboardModifier


@pytest.fixture
def sim(window):
    window.canvas.look(type(window.canvas.camera)())  # a pixel is then a unit of the scene
    return window.sim


@pytest.fixture
def pair(sim):
    return [sim.add_population(name, 9, rules.Linear(), at=(x, 200)) for name, x in (("left", 120), ("right", 460))]


def box_of(window, group):
    return next(box for box in window.canvas.picture.scene().boxes if box.id == group.ids[0])


def pixels_in(window, colour):
    image = window.canvas.grab().toImage().convertToFormat(QImage.Format.Format_RGB32)
    return int((np.frombuffer(image.constBits(), np.uint32) == colour.rgb()).sum())


def test_the_add_menu_has_every_rule_and_stimulus_and_boxes_do_not_overlap(user, window, sim):
    assert {f"add-{kind}" for kind in rules.NeuronRule.kinds} <= window.registry.records.keys()
    user.choose("add-lif")
    for kind in ("constant", "sine", "table"):
        user.choose(f"add-{kind}-stimulus")
    user.choose("add-population")
    dialog = user.dialog(FormDialog)
    user.type(dialog.form.editors["size"], "5000")
    user.finish(dialog)
    assert [group.role.kind for group in sim.groups] == ["constant", "sine", "table", "population"]
    rects = window.canvas.picture.scene().rects()
    assert sum(first.intersects(second) for first in rects for second in rects) == len(rects)
    assert window.canvas.rect().contains(user.locate(sim.groups[-1])[1])
    assert "4 groups" in window.statusBar().findChildren(type(window.statusBar().message), "muted")[0].text()


def test_a_picture_becomes_a_stimulus(user, window, sim, tmp_path):
    image = QImage(5, 2, QImage.Format.Format_RGB32)
    image.fill(Qt.GlobalColor.black)
    image.setPixelColor(1, 1, QColor("white"))
    image.save(str(path := tmp_path / "dot.png"))
    user.will_name(path)
    user.choose("add-image")
    assert (sim.groups[0].columns, sim.groups[0].value) == (5, (0, 0, 0, 0, 0, 0, 1, 0, 0, 0))
    path.write_text("no picture")
    user.choose("add-image")
    assert len(sim.groups) == 1 and "cannot be read as a picture" in window.statusBar().message.text()


def test_any_mixture_links_by_shift_click_and_from_the_rim(user, window, sim, pair):
    left, right = pair
    (a,) = user.place((300, 450))
    user.click(left)
    user.click(a, KEYS.ControlModifier)
    user.shift_click(right)
    user.click((600, 550))
    edge = box_of(window, right).rect
    user.drag((round(edge.left()), 200), left)
    user.drag((round(edge.right()), 200), a)
    user.drag((round(edge.right()), 200), right, via=(600, 100))
    names = [f"{each.source.name} {each.target.name}" for each in sim.projections]
    assert names == [f"{a.name} right", "left right", "right left", f"right {a.name}", "right right"]


def test_opposite_parallel_and_self_projections_can_each_be_clicked(user, window, sim, pair):
    left, right = pair
    ends = [(left, right), (left, right), (right, left), (left, left), (left, left)]
    for projection in [sim.connect(*each) for each in ends]:
        user.click(projection)
        assert window.session.selection == [projection]


def test_a_projection_shows_its_sign_and_can_be_hidden(user, window, sim, pair):
    projection = sim.connect(*pair, 0.1)
    colours = theme.colours()
    assert pixels_in(window, colours.positive) > 50 and not pixels_in(window, colours.negative)
    user.click(projection)
    assert "81 links of weight 0.1" in window.inspector.summaries["projections"].text()
    user.keys("Down", "Down", "Shift+L")
    assert projection.frozen and pixels_in(window, colours.negative) > 50
    user.keys("H")
    assert not pixels_in(window, colours.negative)
    user.keys("Shift+R")
    assert len(set(projection.weight)) == 81
    user.keys("Shift+C", "Del")
    assert not sim.projections


def test_a_cell_is_selected_inspected_and_linked(user, window, sim, pair):
    left, right = pair
    user.click(left[4])
    assert window.session.selection == [left]
    user.double_click(left[4])
    user.keys("Right")
    user.type(window.inspector.form_now("neurons").editors["activation"], "0.7")
    assert left.activation.tolist() == [0] * 5 + [0.7] + [0] * 3
    user.click(right[2], KEYS.ShiftModifier | KEYS.ControlModifier)
    (link,) = sim.links
    assert (link.source, link.target) == (left[5], right[2])
    user.click(link)
    assert window.session.selection == [link]


def test_a_mixed_selection_moves_aligns_copies_and_is_deleted(user, window, sim, pair):
    left, right = pair
    projection, text = sim.connect(left, right), sim.add_text("Hello", at=(250, 40))
    (a,) = user.place((300, 400))
    user.drag((5, 5), (620, 450))
    assert window.session.selection == [a, sim.groups, projection, text]
    user.drag(a, (310, 420))
    assert (left.x, right.y, text.x) == (130, 220, 260)
    user.choose("align-horizontal")
    assert left.y == right.y == a.y
    user.keys("Ctrl+Z", "Ctrl+Z")
    assert (left.x, text.y, a.y) == (120, 40, 400)
    user.keys("Ctrl+D", "Ctrl+C", "Ctrl+V")
    assert [len(each) for each in (sim.neurons, sim.groups, sim.projections, sim.texts)] == [57, 6, 3, 3]
    user.keys("Ctrl+A", "Del")
    assert not any(map(len, (sim.neurons, sim.groups, sim.projections, sim.texts)))


def test_keys_reach_and_change_a_group(user, window, sim, pair):
    left, right = pair
    projection, text = sim.connect(left, right), sim.add_text("Hello")
    for thing in (left, right, projection, text, left):
        user.keys("Right")
        assert window.session.selection == [thing]
    user.keys("Up", "L", "I", "O")
    assert (left.activation == 0.1).all() and left.clamped.all() and all(left.sensor) and all(left.motor)
    user.keys("R")
    assert len(set(left.activation)) == 9 and not right.activation.any()
    user.keys("C", "F2")
    user.type(QApplication.focusWidget(), "Retina")
    assert not left.activation.any() and box_of(window, left).title == "Retina"


def test_a_loose_group_is_dragged_by_its_tag(user, window, sim):
    a, b = user.place((100, 200), (200, 200))
    group = sim.group([a, b], "pair")
    start = user.locate(group)[1]
    user.drag(group, (start.x() + 30, start.y() + 50))
    assert window.session.selection == [group] and group.neurons.positions.tolist() == [[130, 250], [230, 250]]
    user.click(a)
    assert window.session.selection == [a]


def test_a_slider_drag_is_one_edit(user, window, sim):
    level = sim.add_stimulus("level", [0, 0], at=(200, 200))
    track = box_of(window, level).track(1)
    user.drag(track.center().toPoint().toTuple(), (600, 0))
    assert level.value == (0, 1) and level.activation.tolist() == [0, 1]
    user.keys("Ctrl+Z")
    assert level.value == (0, 0) and sim.history.undo_title == "Add stimulus"


@pytest.mark.parametrize("size", [None, 9, 10_000])
def test_a_spike_flashes_however_many_steps_a_frame_spans(window, sim, size):
    rule, spike = rules.LIF(), theme.colours().spike
    thing = sim.add_population("cells", size, rule, (200, 200)) if size else sim.add_neuron("a", rule, (200, 200))
    assert not pixels_in(window, spike)
    thing.voltage = 5
    sim.run(50)
    assert pixels_in(window, spike) > 200
    sim.run(1)
    assert not pixels_in(window, spike)


def test_the_brush_paints_and_erases_a_stroke_at_a_time(user, window, sim, pair):
    left, _ = pair
    picture = sim.add_stimulus("picture", np.zeros((3, 3)), at=(120, 400))
    user.place((250, user.locate(left[3])[1].y()))
    user.press("brush")
    user.drag(left[3], (300, user.locate(left[3])[1].y()))
    assert np.flatnonzero(sim.neurons.activation).tolist() == [3, 4, 5, 18]
    user.shift_click(left[4])
    user.click(picture[1])
    assert left.activation.sum() == 2 and picture.value[:3] == (0, 1, 0)
    user.keys("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert not sim.neurons.activation.any()


def test_a_text_is_typed_where_it_stands(qtbot, user, window, sim):
    editor = window.canvas.text_editor
    user.click((100, 100))
    user.keys("T")
    qtbot.keyClicks(editor, "Brain in a vat.")
    user.click((500, 500))
    (text,) = sim.texts
    assert (text.text, text.x, len(sim.neurons)) == ("Brain in a vat.", 100, 0)
    user.double_click(text)
    qtbot.keyClicks(editor, "never mind")
    user.keys("Esc")
    assert text.text == "Brain in a vat." and not editor.isVisible()
    user.type(window.inspector.form_now("texts").editors["text"], "Jar")
    assert text.text == "Jar"
    user.double_click(text)
    user.keys("Backspace", "Ctrl+Return")
    assert not sim.texts


@pytest.mark.parametrize("boxed", [True, False])
def test_connecting_by_a_pasted_matrix(qtbot, user, window, sim, boxed):
    for size, y in ((2, 100), (3, 400)):
        sim.add_population(None, size, rules.Linear(), (200, y)) if boxed else sim.add_neurons(size, at=(200, y))
        user.drag((20, y - 90), (500, y + 90))
        user.press("connect")
    dialog = user.dialog(FormDialog)
    user.pick(dialog.form.editors["pattern"], "Matrix")
    user.type(dialog.form.editors["delay"], "0.003")
    for text in ("1\t2\n3\t4", "0,5\t0\t-1\n0\t2\t0"):
        assert dialog.isVisible()
        QApplication.clipboard().setText(text)
        qtbot.mouseClick(dialog.form.editors["matrix"].buttons["paste"], Qt.MouseButton.LeftButton)
        qtbot.keyClick(dialog, Qt.Key.Key_Return)
    assert "2 rows and 3 columns" in dialog.error.text()
    made = sim.projections[0] if boxed else sim.links
    assert made.weight.tolist() == [0.5, -1, 2] and np.all(made.delay == 0.003)


def test_connecting_with_distributed_weights(user, window, sim, pair):
    user.click(pair[0])
    user.drag((350, 50), (600, 350), KEYS.ShiftModifier)
    dialog = user.dialog(FormDialog)
    user.pick(dialog.form.editors["weights"], "Uniform")
    user.type(dialog.form.editors["weights.low"], "0.9")
    user.type(dialog.form.editors["synapse"], "0.01")
    user.finish(dialog)
    (projection,) = sim.projections
    assert projection.synapse == 0.01 and 0.9 <= projection.weight.min() < projection.weight.max() <= 1


def test_a_right_click_on_a_group_offers_plots(user, window, pair):
    canvas, point = user.locate(pair[0])
    QApplication.sendEvent(canvas, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, point))
    menu = user.dialog(QMenu)
    assert window.menus["Plot"].menuAction() in menu.actions()
    assert {window.registry[id_] for id_ in window.registry.offered()} <= set(menu.actions())
    menu.close()


def test_a_rendering_has_all_the_words(monkeypatch, window, sim, pair, tmp_path):
    monkeypatch.setattr(Group, "status", "at rest")
    monkeypatch.setattr(Group, "warning", "saturated")
    monkeypatch.setattr(Projection, "caption", "x*x")
    sim.connect(*pair)
    pair[1].columns, pair[1][2].label = 1, "third cell"
    sim.add_text("<b>far away</b>", at=(-700, 300))
    render(sim, tmp_path / "net.svg")
    picture = (tmp_path / "net.svg").read_text()
    for words in ("left", "9 Linear neurons", "at rest", "saturated", "x*x", "third cell", "&lt;b&gt;far away"):
        assert words in picture


def test_the_dialog_passes_a_vector_on_as_shift_click_does(user, window, sim):
    ends = [sim.add_ensemble(name, 30, at=(x, 200)) for name, x in (("a", 120), ("b", 460))]
    for end in ends:
        user.click(end)
        user.press("connect")
    dialog = user.dialog(FormDialog)
    user.type(dialog.form.editors["synapse"], "0.1")
    user.finish(dialog)
    assert sim.projections[0].decoded and sim.projections[0].synapse == 0.1


def test_new_boxes_form_a_row_in_the_order_of_the_signal(user, window, sim):
    for id_ in ("add-sine-stimulus", "add-ensemble", "add-readout"):
        user.choose(id_)
    x, y = sim.groups.positions.T
    assert (np.diff(x) > 0).all() and np.ptp(y) == 0
    assert all(window.canvas.rect().contains(user.locate(group)[1]) for group in sim.groups)


def test_a_learning_connection_shows_where_its_error_comes_from(window, sim):
    source, error = sim.add_ensemble("a", 20, at=(100, 100)), sim.add_stimulus("error", 0.5, at=(250, 400))
    connection = sim.connect(source, sim.add_readout("out", at=(400, 100)))
    assert not pixels_in(window, theme.colours().warning)
    connection.set(learning=rules.PES(), error=error)
    assert pixels_in(window, theme.colours().warning) > 50


def test_old_flashes_fade_once_the_run_has_paused(user, window, sim):
    neuron = sim.add_neuron("a", rules.LIF(), (200, 200), voltage=5)
    sim.run(50)
    assert pixels_in(window, theme.colours().spike) and neuron.voltage < 1
    user.until(lambda: not pixels_in(window, theme.colours().spike))


def test_a_new_loop_is_brought_into_sight(user, window, sim):
    cells = sim.add_population("cells", 9, at=(200, 80))
    user.click(cells)
    user.shift_click(cells)
    assert window.canvas.rect().contains(user.locate(sim.projections[0])[1])


def test_many_small_projections_still_show_their_sign(window, sim, pair):
    for _ in range(101):
        sim.connect(*pair, weight=-1.0)
    window.canvas.zoom(0.25)
    assert pixels_in(window, theme.colours().negative) and not pixels_in(window, theme.colours().positive)
