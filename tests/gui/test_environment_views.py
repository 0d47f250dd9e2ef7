import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QToolButton

import simgui
from simgui import environments
from simgui.environments.pictures import Box
from simgui.gui import world
from simgui.gui.drawing import theme
from simgui.gui.forms import FormDialog


@pytest.fixture
def grid(user):
    user.choose("environment-grid")
    user.window.sim.environment = environments.Grid(layout="..... ..... S...G")
    return lambda row, column: user.in_world(column + 0.5, row + 0.5)


def test_the_menu_chooses_the_environment_and_the_panel_follows(user, window):
    def tools():
        buttons = window.docks["world"].findChildren(QToolButton)
        return {each.defaultAction().objectName() for each in buttons if each.isVisible() and each.defaultAction()}

    before = window.world.grab().toImage()
    user.choose("environment-pole")
    user.until(lambda: "environment" in tools())
    assert window.sim.environment == environments.Pole() and window.world.grab().toImage() != before
    assert "draw-walls" not in tools() and not window.registry["add-gouda"].isEnabled()
    window.sim.undo()
    user.until(lambda: "draw-walls" in tools())
    assert window.registry["environment-smell"].isChecked()


def test_a_stroke_paints_every_cell_on_its_way_and_undoes_as_one(user, window, grid):
    user.drag(grid(0, 0), grid(0, 4))
    assert window.sim.environment.layout[0] == "#####"
    user.click(grid(0, 2))
    assert window.sim.environment.layout[0] == "##.##"
    window.sim.undo()
    window.sim.undo()
    assert window.sim.environment.layout[0] == "....."


def test_the_palette_chooses_the_brush_and_the_only_start_moves_but_stays(user, window, grid):
    user.click((window.world, window.world.stage.swatches()["C"].center().toPoint()))
    user.drag(grid(2, 0), grid(2, 3))
    assert window.sim.environment.layout[2] == "SCCCG"
    user.choose("paint-start")
    user.click(grid(0, 0))
    user.click(grid(0, 4), Qt.KeyboardModifier.ShiftModifier)
    assert window.sim.environment.layout == ("S...S", ".....", ".CCCG")


def test_the_grid_is_resized_in_a_dialog(user, window, grid):
    user.choose("grid-size")
    dialog = user.dialog(FormDialog)
    user.type(dialog.form.editors["rows"], "2")
    user.type(dialog.form.editors["columns"], "6")
    user.finish(dialog)
    assert window.sim.environment.layout == ("......", "S.....")


@pytest.mark.parametrize("kind", ["smell", "grid", "bandit", "pole"])
def test_an_export_shows_the_state_and_the_overlays(kind, tmp_path):
    def rendered():
        simgui.render(sim, tmp_path / "world.png", "world")
        return QImage(str(tmp_path / "world.png"))

    def overlay(frame):
        frame.paint([Box(0, 0, 1000, 1000, colour="spike")])

    sim = simgui.Simulation()
    sim.environment, sim.engine.interpreted = kind, True
    sim.insert("controller").neurons.set(**{"rule.bias": 1})
    first = rendered()
    sim.run(3)
    assert rendered() != first
    world.overlays.append(overlay)
    try:
        image = rendered()
    finally:
        world.overlays.remove(overlay)
    assert theme.colours().spike in [image.pixelColor(x, 600) for x in range(100, 1000, 100)]


@pytest.mark.parametrize(("kind", "smell"), [("gouda", "1  gouda"), ("swiss", "2  swiss"), ("flower", "4  flower")])
def test_a_first_vehicle_finds_its_smell_and_never_sticks(user, window, kind, smell):
    sim, mouse = window.sim, window.sim.world.creature
    neurons = user.place((150, 300), (250, 300), (150, 150), (250, 150), (350, 150))
    for neuron, title in zip(neurons, ("Left whisker", "Right whisker", "Left", "Right", "Forward"), strict=True):
        window.session.select(neuron)
        window.canvas.setFocus()
        user.keys("I" if "whisker" in title else "O")
        editors = window.inspector.form_now("neurons").editors
        user.pick(editors["sensor.site" if neuron.sensor else "motor.direction"], title)
        if neuron.sensor:
            user.pick(window.inspector.form_now("neurons").editors["sensor.channel"], smell)
    user.link(neurons[0], neurons[2])
    user.link(neurons[1], neurons[3])
    neurons[4].set(activation=1, clamped=True)
    x, y = (sim.record(mouse, axis) for axis in "xy")
    sim.run(600)
    path, goal = (x.values + 1j * y.values).ravel(), sim.world.objects[sim.world.objects.kind == kind][0]
    assert abs(path - (goal.x + 1j * goal.y)).min() < 30 and abs(path[-50:] - path[-1]).max() > 50


def test_forms_and_captions_use_the_environments_words(user, window):
    user.choose("environment-pole")
    (neuron,) = user.place((150, 300))
    user.tick(window.inspector.form_now("neurons").editors["sensor"])
    form = window.inspector.form_now("neurons")
    senses = form.editors["sensor.senses"]
    assert [senses.itemText(index) for index in range(senses.count())] == ["Observation", "Reward"]
    user.pick(form.editors["sensor.channel"], "3  angle")
    assert [text for _, text, _ in window.canvas.picture.captions().texts] == ["angle"]
    user.choose("environment-bandit")
    window.session.select(neuron)
    assert "has 1 observation" in window.inspector.form_now("neurons").cautions["sensor.channel"].text()


def test_a_retina_is_added_by_mouse_and_its_rays_are_drawn(user, window):
    before = window.world.grab().toImage()
    user.choose("add-retina")
    assert len(window.sim["retina"]) == window.sim.world.creature.eyes.rays
    assert window.world.grab().toImage() != before
    user.keys("Ctrl+Z")
    assert window.sim.world.creature.eyes is None and not window.sim.groups


def test_deleting_a_selected_environment_is_refused(user, window):
    user.choose("environment-bandit")
    window.session.select(window.sim.episode)
    user.choose("delete")
    assert window.sim.environment.kind == "bandit" and window.sim.episode.moves == 0
