import re
from collections import Counter
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLabel, QPushButton

import simgui
from simgui import rules
from simgui.gui import app
from simgui.gui.drawing import theme
from simgui.gui.forms import FormDialog
from simgui.gui.shell.palette import Palette, ShortcutSheet


def test_run_steps_runs_exactly_that_many_as_the_api_would(user, window):
    user.choose("example-first-steps")
    user.keys("Ctrl+R")
    dialog = user.dialog(FormDialog)
    user.type(dialog.form.editors["steps"], "345")
    user.finish(dialog)
    user.until(lambda: not window.player.running)
    twin = simgui.load("first-steps")
    twin.run(345)
    assert (window.sim.steps, window.sim.world.creature.x) == (345, twin.world.creature.x)
    assert "Step 345" in window.transport.clock.text()


def test_divergence_pauses_and_names_the_neuron(user, window):
    sim = window.sim
    wild = sim.add_neuron("wild", rules.Linear(lower=-float("inf"), upper=float("inf")), activation=1)
    sim.connect(wild, wild, 1e100)
    user.press("play")
    user.until(lambda: not window.player.running)
    assert "wild" in window.statusBar().message.text().lower()
    assert not window.grab().isNull()


def test_the_palette_finds_and_runs_a_command(qtbot, user, window):
    user.keys("Ctrl+K")
    palette = user.dialog(Palette)
    qtbot.keyClicks(palette.search, "sigmoid add")
    qtbot.keyClick(palette.search, Qt.Key.Key_Return)
    assert window.sim.neurons[0].rule == rules.Sigmoid()


def test_the_shortcut_sheet_lists_every_key_and_none_is_ambiguous(user, window):
    user.choose("shortcuts")
    sheet, records = user.dialog(ShortcutSheet), window.registry.records.values()
    for record in records:
        assert not record.keys or sheet.list.findItems(record.title.rstrip("…"), Qt.MatchFlag.MatchRecursive)
    for scope in window.panels:
        live = (window.registry[record.id] for record in records if record.scope in ("", scope))
        uses = Counter(key.toString() for action in live for key in action.shortcuts())
        assert [key for key, count in uses.items() if count > 1] == []


def test_everything_follows_a_theme_change(user, window):
    user.link(*user.place((100, 100), (300, 100)))
    for scheme, colours in (("dark", theme.DARK), ("light", theme.LIGHT)):
        user.choose(f"theme-{scheme}")
        for view in window.views:
            assert view.grab().toImage().pixelColor(2, 2) == colours.surface
        assert window.inspector.grab().toImage().pixelColor(2, 2) == colours.window


def test_names_stay_plain_text(user, window):
    a, b = user.place((100, 100), (300, 100))
    a.name = "<h1>a</h1>"
    user.click(user.link(a, b))
    (heading,) = (label for label in window.findChildren(QLabel) if "<h1>" in label.text())
    assert heading.textFormat() == Qt.TextFormat.PlainText


def test_headers_are_whole_and_the_window_fits_a_small_screen(window):
    for dock in window.docks.values():
        assert dock.widget().y() >= dock.titleBarWidget().height() >= 30
    assert window.minimumSizeHint().width() <= 1024 and window.minimumSizeHint().height() <= 600


def test_the_layout_is_remembered_and_can_be_reset(user, window):
    user.choose("show-gauge")
    window.close()
    second = simgui.show()
    assert second.docks["gauge"].isHidden()
    second.registry["reset-layout"].trigger()
    assert second.docks["gauge"].isVisible()
    second.close()
    second.deleteLater()


def test_notes_are_typed_and_undone(qtbot, user, window):
    editor = window.panels["notes"].editor
    qtbot.keyClicks(editor, "Smells cheese.")
    assert window.sim.notes == ["Smells cheese."]
    user.press("undo")
    assert editor.toPlainText() == ""


def test_the_first_launch_opens_first_steps_and_guards_it(qapp, monkeypatch):
    for name in ("_start_qt", "_run_qt"):
        monkeypatch.setattr(app, name, lambda: None)
    app.launch([])
    (window,) = (each for each in qapp.topLevelWidgets() if each.isVisible())
    assert (window.sim.files.title, window.asks_before_closing) == ("first-steps", True)
    window.close()
    window.deleteLater()


def test_a_missing_display_is_explained(monkeypatch):
    monkeypatch.setattr("sys.platform", "linux")
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(simgui.SimguiError, match="no display"):
        app.launch([])


def test_run_steps_takes_seconds_where_time_counts_and_typing_replaces_the_first_field(user, window):
    user.choose("run-steps")
    dialog = user.dialog(FormDialog)
    assert list(dialog.form.editors) == ["steps"] and dialog.form.editors["steps"].selectedText() == "100"
    dialog.reject()
    window.sim.add_population("cells", 2)
    user.choose("run-steps")
    editors = user.dialog(FormDialog).form.editors
    user.until(editors["steps"].hasFocus)
    user.type(editors["seconds"], "2.5")
    assert editors["steps"].text() == "2500"
    user.type(editors["steps"], "40")
    assert editors["seconds"].text() == "0.04"


def test_close_is_for_one_window_and_quit_for_all(user, window):
    others = [simgui.show(), simgui.show()]
    assert others[1].geometry().topLeft() != others[0].geometry().topLeft()
    others[0].registry["close"].trigger()
    assert [each.isVisible() for each in (window, *others)] == [True, False, True]
    others[1].registry["quit"].trigger()
    assert not any(each.isVisible() for each in window.siblings())
    for each in others:
        each.deleteLater()


def test_the_world_keeps_its_height_as_plots_come_and_go(user, window):
    user.qtbot.wait(10)
    height = window.world.height()
    for name in ("addition", "braitenberg", "addition"):
        window.files.open(name)
        user.qtbot.wait(10)
    window.files.new()
    user.until(lambda: abs(window.world.height() - height) <= 2)


def test_tab_leads_through_the_inspector_to_its_buttons_and_escape_back_to_the_canvas(user, window):
    window.session.select(window.sim.add_neuron("a"))
    form = window.inspector.form_now("neurons")
    form.tab_stops[-1].setFocus()
    user.keys("Tab")
    assert window.inspector.states["neurons"].editors["state_input_current"].hasFocus()
    user.keys("Tab")
    assert QApplication.focusWidget() in (*window.inspector.buttons.values(), window.inspector.plot)
    form.editors["activation"].setFocus()
    user.keys("Escape")
    assert window.canvas.hasFocus() and window.session.selection


@pytest.mark.parametrize("key", ["Space", "Return"])
def test_a_button_reached_by_keyboard_is_pressed_but_after_a_click_space_plays(user, window, key):
    button, presses = QPushButton("Try", window.panels["notes"]), []
    button.clicked.connect(lambda: presses.append(1))
    button.show()
    button.setFocus(Qt.FocusReason.TabFocusReason)
    user.keys(key)
    user.until(lambda: presses)
    assert not window.player.running
    user.qtbot.mouseClick(button, Qt.MouseButton.LeftButton)
    user.keys("Space")
    assert len(presses) == 2 and window.player.running


def test_a_world_s_notes_show_until_it_is_undone_and_leave_the_network_s_alone(user, window):
    window.sim.notes = "Mine"
    notes = window.panels["notes"]
    window.files.open("orchard")
    assert notes.of_world.isVisible() and simgui.load("orchard").notes[0] in notes.of_world.toPlainText()
    assert window.sim.notes == ["Mine"]
    user.choose("undo")
    assert not notes.of_world.isVisible()


def test_a_world_s_notes_are_saved_with_the_network_and_with_the_world(window, tmp_path):
    window.files.open("orchard")
    window.sim.save(tmp_path / "mine.net")
    window.session.open(simgui.load(tmp_path / "mine.net"))
    assert window.panels["notes"].of_world.isVisible()
    window.sim.world.save(tmp_path / "mine.wld")
    assert simgui.load(tmp_path / "mine.wld").notes == simgui.load("orchard").notes


@pytest.mark.parametrize("folder", ["shell", "canvas", "forms", "commands", "plots"])
def test_the_general_parts_name_no_creature_or_ensemble(folder):
    paths = list(Path(app.__file__).with_name(folder).glob("*.py"))
    assert paths and not [path.name for path in paths if re.search("(?i)creature|ensemble", path.read_text("utf-8"))]
