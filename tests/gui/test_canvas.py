import itertools

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QImage, QPainter, QWheelEvent
from PySide6.QtWidgets import QApplication, QMenu

from simgui import rules
from simgui.editing.links import Links
from simgui.editing.neurons import Neurons
from simgui.formats import native
from simgui.gui.canvas.link_painter import paint_links
from simgui.gui.drawing import theme
from simgui.gui.forms import FormDialog

KEYS = Qt.KeyboardModifier
TWO_ROWS = [(x, y) for y in (400, 150) for x in (100, 250, 400)]


def colour_of(user, thing, offset=(0, 0)):
    canvas, point = user.locate(thing)
    return canvas.grab().toImage().pixelColor(point + QPoint(*offset))


def test_a_row_grows_from_the_spot_and_skips_taken_places(user, window):
    user.place((160, 300))
    user.click((100, 300))
    user.keys("N", "N")
    assert window.sim.neurons.positions.tolist() == [[160, 300], [100, 300], [220, 300]]


def test_selecting(user, window):
    neurons = user.place(*TWO_ROWS)
    link = user.link(neurons[0], neurons[1])
    user.drag((50, 350), (300, 450))
    assert window.session.selection == [window.sim.neurons[:2], link]
    user.click(neurons[5], KEYS.ControlModifier)
    user.click(neurons[0], KEYS.ControlModifier)
    assert window.session.selected(Neurons) == window.sim.neurons[[1, 5]]
    user.keys("Ctrl+A")
    assert window.session.selection == [window.sim.neurons, window.sim.links]
    user.keys("Esc", "Left")
    assert window.session.selection == [link]


def test_a_drag_moves_the_selection_undoes_as_one_and_escape_cancels_it(user, window):
    a, _ = user.place((100, 100), (200, 100))
    before = window.sim.neurons.positions
    user.keys("Ctrl+A")
    user.drag(a, (150, 300))
    assert np.array_equal(window.sim.neurons.positions, before + np.array([50, 200]))
    user.keys("Ctrl+Z")
    user.drag(a, (150, 300), midway=lambda: user.keys("Esc"))
    assert np.array_equal(window.sim.neurons.positions, before)


def test_copy_paste_duplicate_cut_and_backspace(user, window):
    sim = window.sim
    user.link(*user.place((100, 100), (200, 100)))
    user.keys("Ctrl+A", "Ctrl+C")
    user.click((100, 400))
    user.keys("Ctrl+V")
    assert sim.neurons[2:].positions.tolist() == [[100, 400], [200, 400]]
    user.keys("Ctrl+D")
    assert (len(sim.neurons), len(sim.links)) == (6, 3)
    user.keys("Ctrl+X", "Ctrl+V", "Backspace")
    assert (len(sim.neurons), len(sim.links)) == (4, 2)
    QApplication.clipboard().setText("a shopping list")
    user.keys("Ctrl+V")
    assert "no neurons on the clipboard" in window.statusBar().message.text()


def test_align_distribute_and_label(user, window):
    a, *_ = user.place((100, 100), (160, 200), (400, 300))
    user.keys("Ctrl+A")
    user.choose("align-horizontal")
    user.choose("distribute-horizontal")
    assert window.sim.neurons.positions.tolist() == [[100, 200], [250, 200], [400, 200]]
    user.click(a)
    user.keys("F2")
    user.type(QApplication.focusWidget(), "Nice mole.")  # each of these keys is also a shortcut
    assert (a.label, len(window.sim.neurons), window.sim.mode, window.player.running) == (
        "Nice mole.",
        3,
        "both",
        False,
    )


def test_zoom_pan_and_fit(user, window):
    canvas, (a, b) = window.canvas, user.place((100, 100), (200, 100))
    wheel = QPointF(100, 100), QPointF(), QPoint(), QPoint(0, 480), Qt.MouseButton.NoButton, KEYS.NoModifier
    QApplication.sendEvent(canvas, QWheelEvent(*wheel, Qt.ScrollPhase.NoScrollPhase, False))
    assert user.locate(a)[1] == QPoint(100, 100) and user.locate(b)[1].x() > 280
    user.drag((400, 400), (100, 450), KEYS.AltModifier)
    assert user.locate(a)[1] == QPoint(-200, 150)
    user.keys("Ctrl+0")
    assert all(canvas.rect().contains(user.locate(each)[1]) for each in (a, b))


def test_linking_by_shift_click_and_from_the_rim(user, window):
    a, b, c = user.place((100, 400), (300, 400), (200, 100))
    user.drag((50, 350), (350, 450))
    user.shift_click(c)
    user.click((500, 500))
    user.drag(user.rim(c), a)
    user.drag(user.rim(b), b, via=(300, 300))
    user.drag(user.rim(a), (500, 500))
    assert [(link.source, link.target) for link in window.sim.links] == [(a, c), (b, c), (c, a), (b, b)]
    assert set(window.sim.links.learning) == {rules.Hebbian()}


@pytest.mark.parametrize(("pattern", "counts"), [("All-to-all", [9]), ("One-to-one", [3]), ("Random", range(1, 9))])
def test_connecting_two_selections(user, window, pattern, counts):
    user.place(*TWO_ROWS)
    for top in (350, 100):
        user.drag((50, top), (450, top + 100))
        user.press("connect")
    dialog = user.dialog(FormDialog)
    user.pick(dialog.form.editors["pattern"], pattern)
    if pattern == "Random":
        user.type(dialog.form.editors["probability"], "0.5")
    user.finish(dialog)
    assert len(window.sim.links) in counts
    assert set(window.sim.links.source.y) == {400} and set(window.sim.links.target.y) == {150}


def test_opposite_parallel_and_self_links_can_each_be_clicked(user, window):
    a, b = user.place((150, 300), (400, 300))
    links = [user.link(*pair) for pair in ((a, b), (a, b), (a, b), (b, a), (a, a), (a, a), (b, b))]
    for first, second in itertools.combinations(links, 2):
        assert (user.locate(first)[1] - user.locate(second)[1]).manhattanLength() > 9
    for link in links:
        user.click(link)
        assert window.session.selection == [link]


def test_a_disc_shows_sign_by_colour_and_strength_by_size(user, window):
    link = user.link(*user.place((150, 300), (400, 300)))

    def area(weight, colour):
        link.weight = weight
        return sum(colour_of(user, link, (0, y)) == colour for y in range(-9, 10))

    colours = theme.colours()
    assert 0 < area(0.2, colours.positive) < area(3, colours.positive)
    assert area(-3, colours.negative) > 0 == area(-3, colours.positive)
    link.weight = 0
    line = [colour_of(user, (x, 300)) for x in range(264, 278)]  # it is dashed
    assert any(each != colours.surface for each in line) and all(each.saturation() < 30 for each in line)


def test_labels_and_arrows_keep_clear_of_discs(user, window):
    centre, *around = user.place((300, 300), (300, 500), (300, 100), (500, 300))
    for source in around:
        user.link(source, centre)
    centre.label = "Centre"
    for key in ("Esc", "I", "O"):
        user.click(centre)
        user.keys(key)
        discs = window.canvas.geometry_now().curves.discs
        for box, _, _ in window.canvas.picture.captions().texts:
            assert not any(box.adjusted(-4, -4, 4, 4).contains(QPointF(*disc)) for disc in discs)
    assert np.abs(discs[:, 0] - 300).min() > 9
    assert {text for _, text, _ in window.canvas.picture.captions().texts} == {"Centre", "gouda", "north"}


def test_there_can_be_more_than_eight_inputs_and_outputs(user, window):
    user.keys(*["N"] * 10, "Ctrl+A", "I", "O")
    assert [sensor.channel for sensor in window.sim.neurons.sensor] == list(range(1, 11))
    assert all(window.sim.neurons.motor)


def test_randomise_and_clear_keep_to_the_selection_and_undo_exactly(user, window):
    a, b, c = user.place((100, 100), (300, 100), (300, 300))
    first, second = user.link(a, b), user.link(b, c)
    user.click(a)
    user.keys("R")
    assert a.activation != 0 == b.activation
    user.click(first)
    user.keys("Shift+R")
    drawn = first.weight
    user.keys("Shift+C")
    assert (first.weight, second.weight) == (0, 0.5)
    user.keys("Ctrl+Z")
    assert first.weight == drawn != 0.5


def test_clamped_neurons_and_frozen_weights_hold(user, window):
    a, b = user.place((100, 100), (300, 100))
    held, free = user.link(a, b), user.link(b, a)
    user.keys("Ctrl+A", *["Up"] * 9, "L")
    user.click(held)
    user.keys("Shift+L", ".")
    user.until(lambda: window.sim.steps)
    assert (a.activation, held.weight) == (0.9, 0.5) and free.weight > 0.5


def test_a_right_click_selects_and_offers_what_fits(user, window):
    link = user.link(*user.place((100, 100), (300, 100)))
    canvas, point = user.locate(link)
    QApplication.sendEvent(canvas, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, point))
    menu = user.dialog(QMenu)
    assert window.session.selected(Links) == link and window.registry["freeze"] in menu.actions()
    menu.close()


def test_random_edits_undo_and_redo_to_the_same_model_and_picture(user, window):
    def state():
        window.session.select()
        window.canvas.spot = None
        window.canvas.fit()
        user.until(
            lambda: window.canvas.repaint() or window.canvas.picture.layer.finished == window.canvas.picture.layer.begun
        )
        return native.network_text(window.sim.model), window.canvas.grab().toImage()

    random, first = np.random.default_rng(3), state()
    keys = ["N", "N", "I", "O", "L", "R", "Shift+R", "Up", "Ctrl+D", "Del", "Right", "M"]
    for key in random.choice(keys, 50):
        user.keys(str(key))
        if len(window.sim.neurons) and random.random() < 0.4:
            a, b = window.sim.neurons[random.integers(len(window.sim.neurons), size=2)]
            user.click(a)
            user.shift_click(b)
    last = state()
    assert window.sim.links
    while window.sim.history.undo_title:
        user.keys("Ctrl+Z")
    assert state() == first
    while window.sim.history.redo_title:
        user.keys("Ctrl+Shift+Z")
    assert state() == last


def test_every_edit_works_at_top_speed(user, window):
    sim = window.sim
    a, b = user.place((100, 100), (300, 100))
    window.transport.speed.setFocus()
    user.keys("End")
    user.press("play")
    edits = [
        lambda: user.link(a, b),
        lambda: user.keys("Ctrl+A", "I", "O", "R", "Ctrl+D"),
        lambda: user.drag(a, (100, 400)),
        lambda: user.place((500, 500)),
        lambda: user.keys("Del"),
        lambda: user.keys("Ctrl+A", "Del"),
        lambda: user.keys("Ctrl+Z"),
    ]
    for edit in edits:
        edit()
        user.until(lambda step=sim.steps: sim.steps > step + 100)
    user.keys("Space")
    assert (window.player.running, len(sim.neurons), sim.gauge.dimensions) == (False, 4, 4)


def test_a_new_link_is_among_the_first_painted_in_a_big_network(window):
    sim, canvas = window.sim, window.canvas
    crowd = sim.add_neurons(200, at=np.random.default_rng(0).uniform(0, 200, (200, 2)))
    sim.connect(crowd, crowd)
    sim.connect(*sim.add_neurons(2, at=[(300, 400), (500, 400)]))
    canvas.look(type(canvas.camera)())
    image = QImage(canvas.size(), QImage.Format.Format_RGB32)
    image.fill(Qt.GlobalColor.white)
    with QPainter(image) as painter:
        batches = paint_links(painter, canvas.geometry_now(), crowd.ids[:0], crowd.ids[:0], vectors=False)
        list(itertools.islice(batches, 6))
        assert image.pixelColor(400, 400) != Qt.GlobalColor.white
        assert len(list(batches)) > 20


def test_ctrl_6_goes_round_the_panels_below(user, window):
    neuron = window.sim.add_neuron()
    for kind in ("time-series", "bars"):
        window.sim.plots.add(kind, neuron)
    user.choose("training-panel")
    docks = [*window.features["plots"].docks.values(), window.docks["training"]]
    user.until(lambda: not any(dock.isHidden() for dock in docks))
    visited = []
    for _ in range(4):
        user.keys("Ctrl+6")
        visited += [dock for dock in docks if dock.isAncestorOf(window.focusWidget())]
    assert set(visited[:3]) == set(docks) and visited[3] is visited[0]


def test_a_duplicate_of_several_rows_goes_below_them_and_stays_in_sight(user, window):
    originals = user.place((100, 100), (200, 450))
    user.keys("Ctrl+A", "Ctrl+D")
    copies = window.sim.neurons[2:]
    assert copies.y.min() > max(neuron.y for neuron in originals)
    assert all(window.canvas.rect().contains(user.locate(neuron)[1]) for neuron in copies)
