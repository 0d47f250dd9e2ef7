import errno
import subprocess
import sys
import threading

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

import simgui
from simgui import formats, progress
from simgui.editing.save_snapshot import SaveSnapshot
from simgui.formats import disk
from simgui.gui.shell.faults import Report, reporting_faults
from simgui.gui.shell.jobs import Job
from simgui.gui.shell.recovery import abandoned, recovery_folder
from simgui.gui.shell.waiting import Waiting

LEFT = Qt.MouseButton.LeftButton
VICTIM = """
import sys
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication
import simgui
from simgui.gui.shell import autosave
QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, sys.argv[1])
app, autosave.INTERVAL = QApplication([]), 0.01
window = simgui.show(simgui.load(sys.argv[2]))
window.sim.add_neuron("unsaved")
window.files.autosave.finished.connect(lambda: print(flush=True))
app.exec()
"""


def copies():
    return sorted(recovery_folder().glob("*/work.net"))


def keep(user, window):
    window.files.autosave.now()
    user.until(lambda: window.files.autosave.up_to_date)


@pytest.fixture
def saved(user, tmp_path):
    user.will_name(tmp_path / "one")
    user.keys("N", "Ctrl+S")
    return tmp_path / "one.net"


@pytest.fixture
def left_behind(user, window):
    """A copy that no window holds."""
    user.keys("N", "N")
    keep(user, window)
    window.files.autosave.slot.release()
    user.will_answer("Discard")
    user.keys("Ctrl+N")
    return copies()[0]


def test_the_work_of_a_killed_process_is_recovered(user, window, tmp_path):
    simgui.load("logic-gates").save(file := tmp_path / "lab.net")
    with subprocess.Popen([sys.executable, "-c", VICTIM, tmp_path / "settings", file], stdout=subprocess.PIPE) as child:
        try:
            assert child.stdout.readline() and len(copies()) == 1
            assert abandoned() == []  # while it lives, the copy is its own
        finally:
            child.kill()
    asked = user.will_answer("Open")
    user.choose("recover")
    assert "lab" in asked[0] and "unsaved" in window.sim and window.isWindowModified()
    assert "unsaved" not in simgui.load(file) and len(copies()) == 1
    user.keys("Ctrl+S")
    assert "unsaved" in simgui.load(file) and not copies()


def test_each_window_has_its_own_copy_until_it_closes(user, window):
    other = simgui.show()
    for count, each in enumerate((window, other), 1):
        each.sim.add_neurons(count)
        keep(user, each)
    assert sorted(len(simgui.load(copy).neurons) for copy in copies()) == [1, 2] and abandoned() == []
    other.close()
    other.deleteLater()
    assert [len(simgui.load(copy).neurons) for copy in copies()] == [1]


@pytest.mark.parametrize(("answer", "left"), [("Cancel", 1), ("Discard", 0)])
def test_a_copy_is_deleted_only_when_told(user, left_behind, answer, left):
    user.will_answer(answer)
    user.choose("recover")
    assert len(copies()) == left


def test_an_unreadable_copy_is_kept_and_named(user, window, left_behind):
    left_behind.write_text(left_behind.read_text()[:-30])
    user.will_answer("Open")
    user.choose("recover")
    text = user.dialog(QMessageBox).text()
    assert "has been kept" in text and str(left_behind) in text and left_behind.exists()


def test_recovering_never_replaces_unsaved_work(user, window, left_behind):
    user.keys("N")
    user.will_answer("Open")
    user.choose("recover")
    (other,) = (each for each in QApplication.topLevelWidgets() if type(each) is type(window) and each is not window)
    other.deleteLater()
    assert (len(window.sim.neurons), len(other.sim.neurons)) == (1, 2)


def test_a_copy_that_is_being_written_does_not_outlive_its_work(user, window, monkeypatch):
    began, go_on, usual = threading.Event(), threading.Event(), disk.write_text
    monkeypatch.setattr(disk, "write_text", lambda *args: (began.set(), go_on.wait(), usual(*args)))
    user.keys("N")
    window.files.autosave.now()
    user.until(began.is_set)
    window.close()
    go_on.set()
    Job.wait_for_all()
    assert not list(recovery_folder().iterdir())


def test_a_full_disk_keeps_the_last_copy_and_says_so(user, window, monkeypatch):
    def refuse(_):
        raise OSError(errno.ENOSPC, "")

    user.keys("N")
    keep(user, window)
    monkeypatch.setattr("os.fsync", refuse)
    user.keys("N")
    window.files.autosave.now()
    user.until(lambda: "disk is full" in window.statusBar().message.text())
    assert len(simgui.load(copies()[0]).neurons) == 1


@pytest.mark.parametrize(
    ("answer", "neurons", "both"), [("Cancel", 3, False), ("Discard", 1, False), ("Save", 3, True)]
)
def test_a_file_that_changed_on_disk_is_asked_about(user, window, saved, answer, neurons, both):
    theirs = simgui.load(saved)
    theirs.add_neurons(2)
    theirs.save(saved)
    user.will_name(mine := saved.with_name("mine.net"))
    asked = user.will_answer(answer)
    user.keys("Ctrl+S")
    assert "has been changed" in asked[0] and (len(simgui.load(saved).neurons), mine.exists()) == (neurons, both)


def test_text_that_is_still_being_typed_is_saved(user, window, saved):
    window.canvas.text_editor.edit(window.sim.add_text("old"))
    user.qtbot.keyClicks(window.canvas.text_editor, "new")
    user.keys("Ctrl+S")
    assert simgui.load(saved).texts[0].text == "new"


@pytest.mark.parametrize("answer", ["Cancel", "Discard"])
def test_work_that_no_file_keeps_is_asked_about(user, window, answer):
    sim, asked = window.sim, user.will_answer(answer)
    window.files.risks.append(lambda: "A sweep is running.")
    user.keys("Ctrl+N")
    assert "A sweep" in asked[0] and (window.sim is sim) == (answer == "Cancel")


@pytest.fixture
def cancelling(user, window, monkeypatch):
    """Makes a function last until Cancel has been clicked."""
    clicked, timer = threading.Event(), QTimer(window, interval=5)

    def click():
        if isinstance(dialog := QApplication.activeModalWidget(), Waiting):
            user.qtbot.mouseClick(dialog.buttons.buttons()[0], LEFT)
            clicked.set()

    def slow_down(owner, name):
        usual = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *args: (clicked.wait(30), usual(*args))[1])
        timer.start()

    timer.timeout.connect(click)
    return slow_down


def test_a_slow_open_can_be_cancelled(user, window, cancelling):
    sim = window.sim
    cancelling(formats, "read")
    user.choose("example-xor")
    Job.wait_for_all()
    QApplication.processEvents()
    assert window.sim is sim and "Cancelled" in window.statusBar().message.text()


@pytest.mark.parametrize("stage", [(SaveSnapshot, "text"), (disk, "writing")])
def test_a_cancelled_save_leaves_the_file_and_keeps_the_window_open(user, window, saved, cancelling, stage):
    before = saved.read_bytes()
    cancelling(*stage)
    user.will_answer("Save")
    user.keys("N", "Ctrl+Q")
    Job.wait_for_all()
    assert saved.read_bytes() == before and window.isVisible() and window.isWindowModified()


def test_a_slow_export_can_be_cancelled(user, window, tmp_path, monkeypatch, cancelling):
    def draw(*_, **__):
        while True:
            progress.report()

    cancelling(formats, "read")
    monkeypatch.setattr(window.world, "draw", lambda _, exporting: exporting and draw())
    user.will_name(tmp_path / "a.png")
    user.choose("export-world")
    assert not (tmp_path / "a.png").exists() and "Cancelled" in window.statusBar().message.text()


def boom(*_, **__):
    raise ZeroDivisionError("<b>boom</b>")


@pytest.mark.parametrize("place", ["slot", "timer", "paint", "job"])
def test_a_fault_pauses_keeps_the_work_and_is_reported_once(user, window, monkeypatch, place):
    def provoke():
        window.player.play()
        if place == "job":
            Job(window, boom, print)
        elif place == "slot":
            QTimer.singleShot(0, window.registry["zoom-fit"].trigger)
        elif place == "timer":
            QTimer.singleShot(0, boom)
        window.canvas.update()
        user.qtbot.wait(20)
        user.until(lambda: not window.player.running)

    user.keys("N")
    with reporting_faults([window]), monkeypatch.context() as patch:
        patch.setattr(window.canvas, "draw" if place == "paint" else "fit", boom)
        provoke()
        provoke()
        report = user.dialog(Report)
        user.qtbot.mouseClick(report.copy, LEFT)
        assert QApplication.clipboard().text().count("in boom") == 1
        report.close()
        provoke()
        assert not any(each.isVisible() for each in window.findChildren(Report))
        assert "again" in window.statusBar().message.text()
    user.until(copies)
    assert len(simgui.load(copies()[0]).neurons) == 1


def test_a_fault_in_the_recovery_copy_does_not_call_for_another_for_ever(user, window, monkeypatch):
    tries = []
    monkeypatch.setattr(SaveSnapshot, "text", lambda _: tries.append(1) or boom())
    user.keys("N")
    with reporting_faults([window]):
        window.files.autosave.now()
        user.until(lambda: "again" in window.statusBar().message.text())
        user.qtbot.wait(50)
    assert len(tries) == 2


def test_a_fault_while_closing_leaves_the_window_open(user, window, monkeypatch):
    monkeypatch.setattr(window.files, "may_discard", boom)
    with reporting_faults([window]):
        user.keys("N", "Ctrl+W")
        user.until(lambda: window.findChild(Report))
    assert window.isVisible()
