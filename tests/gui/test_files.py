from xml.etree import ElementTree

import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QImage
from PySide6.QtWidgets import QApplication, QMessageBox

import simgui
from simgui.formats import examples


@pytest.fixture
def saved(user, tmp_path):
    user.will_name(tmp_path / "one")
    user.keys("N", "Ctrl+S")
    return tmp_path / "one.net"


def test_the_modified_mark_follows_edits_saves_and_undo(user, window, saved):
    assert window.windowTitle().startswith("one") and not window.isWindowModified()
    user.keys("N")
    assert window.isWindowModified()
    user.keys("Ctrl+Z")
    assert not window.isWindowModified()


@pytest.mark.parametrize("id_", ["new", "example-logic-gates"])
def test_new_and_examples_forget_the_file_name(user, saved, id_):
    before = saved.read_bytes()
    user.choose(id_)
    asked = user.will_name("")
    user.keys("Ctrl+S")
    assert asked == ["Save"] and saved.read_bytes() == before


@pytest.mark.parametrize(("answer", "shown", "kept"), [("Cancel", 2, 1), ("Discard", 0, 1), ("Save", 0, 2)])
def test_new_asks_before_losing_work(user, window, saved, answer, shown, kept):
    asked = user.will_answer(answer)
    user.keys("N", "Ctrl+N")
    assert "one" in asked[0]
    assert (len(window.sim.neurons), len(simgui.load(saved).neurons)) == (shown, kept)


def test_cancelling_the_file_dialog_cancels_the_discarding_too(user, window):
    user.will_name("")
    user.will_answer("Save")
    user.keys("N", "Ctrl+N")
    assert len(window.sim.neurons) == 1


def test_quit_and_a_guarded_close_ask_once(user, window):
    user.will_answer("Cancel")
    user.keys("N", "Ctrl+Q")
    assert window.isVisible()
    window.asks_before_closing = True
    user.will_answer("Cancel")
    assert not window.close()
    user.will_answer("Discard")
    window.registry["quit"].trigger()
    assert not window.isVisible()


@pytest.mark.parametrize(
    ("name", "text"),
    [("cut.net", "format = 1\nneurons = [\n  { name ="), ("typo.wld", "format = 1\nobjects = [{ x = .7 }]")],
)
def test_a_damaged_file_is_named_and_leaves_the_work_alone(user, window, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    user.will_name(tmp_path / name)
    sim = window.sim
    user.keys("N", "Ctrl+O")
    assert name in user.dialog(QMessageBox).text()
    assert window.sim is sim and (len(sim.neurons), len(sim.world.objects)) == (1, 6)


def test_a_failed_save_says_so_and_stays_modified(user, window, tmp_path):
    user.will_name(tmp_path / "missing" / "one.net")
    user.keys("N", "Ctrl+S")
    assert "could not be saved" in user.dialog(QMessageBox).text() and window.isWindowModified()


def test_recent_files(user, window, saved):
    user.keys("Ctrl+N")
    menu = window.menus["File/Open Recent"]
    menu.popup(QPoint())
    user.qtbot.mouseClick(menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(menu.actions()[0]).center())
    assert window.sim.files.path == saved


def test_a_dropped_network_and_world_end_up_together(user, window, tmp_path):
    simgui.load("logic-gates").save(tmp_path / "b.net")
    (tmp_path / "a.wld").write_text('format = 1\nobjects = [{ kind = "teapot", x = 9, y = 9 }]')
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(tmp_path / name) for name in ("a.wld", "b.net")])
    details = QPointF(500, 300), Qt.DropAction.CopyAction, data, Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    for kind in (QDragEnterEvent, QDropEvent):
        QApplication.sendEvent(window, kind(*details))
    user.until(lambda: window.sim.files.title == "b")
    assert window.sim.world.objects.kind.tolist() == ["teapot"]
    assert not window.world.grab().isNull()


def test_every_example_opens_with_its_notes(user, window):
    for name in examples.networks():
        user.choose(f"example-{name}")
        assert window.sim.notes[0] in window.panels["notes"].editor.toPlainText()
        assert not window.isWindowModified()


def test_classic_files_open_and_save_asks_for_a_name(user, window, simbrain_files):
    opened = 0
    for path in sorted(simbrain_files.rglob("*.net")):
        window.files.open(path)
        opened += window.sim.files.title == path.stem
        for box in window.findChildren(QMessageBox):
            box.close()
        assert not window.canvas.grab().isNull()
    asked = user.will_name("")
    user.choose("save")
    assert opened > 1 and asked == ["Save"]


@pytest.mark.parametrize("panel", ["network", "world"])
def test_panels_export_png_and_svg(user, window, tmp_path, panel):
    user.choose("example-first-steps")
    window.sim.neurons[0].label = "<b>&x"
    for name in ("picture.png", "picture.svg"):
        user.will_name(tmp_path / name)
        user.choose(f"export-{panel}")
    assert QImage(str(tmp_path / "picture.png")).size() == window.panels[panel].size() * 2
    drawing = ElementTree.parse(tmp_path / "picture.svg")
    assert {"network": "<b>&x", "world": "Input"}[panel] in [text.text for text in drawing.findall(".//{*}text")]
    assert not drawing.findall(".//{*}image")


def test_an_example_that_was_only_played_for_a_moment_is_not_asked_about(user, window, monkeypatch):
    asked = user.will_answer("Cancel")
    window.files.open("logic-gates")
    window.sim.step()
    assert window.files.may_discard() and not asked
    with monkeypatch.context() as patch:
        patch.setattr("simgui.gui.shell.files._GLANCE", 0)
        assert not window.files.may_discard() and asked
    window.sim.add_neuron()
    asked = user.will_answer("Cancel")
    assert not window.files.may_discard() and asked
