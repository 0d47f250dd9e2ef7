"""The console and long edits keep the window alive, and Cancel leaves nothing half done."""

import sys
import threading
import time
from concurrent.futures import Future

import pytest
from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication

import simgui
from simgui import caching, progress
from simgui.gui.shell import jobs, player, waiting
from simgui.gui.shell.waiting import Waiting, long_edit
from simgui.plots.entries import PlotKind
from simgui.simulation.charts import Chart, Line

ESCAPE, CTRL_C = (Qt.Key.Key_Escape,), (Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)


@pytest.fixture
def stop_when(user, window):
    """Presses a key in the waiting dialog once a condition holds of it."""

    def arm(condition=lambda _dialog: True, key=ESCAPE):
        def look():
            if isinstance(dialog := QApplication.activeModalWidget(), Waiting) and condition(dialog):
                timer.stop()
                user.qtbot.keyClick(dialog, *key)

        timer.timeout.connect(look)
        timer.start()

    timer = QTimer(interval=2)  # not the window's, whose timers may be held
    yield arm
    timer.stop()


@pytest.fixture
def console(user, window):
    window.sim.add_neuron("a")
    user.choose("console")
    return window.panels["console"]


def last_line(console):
    return console.output.toPlainText().splitlines()[-1]


@pytest.mark.parametrize(
    ("command", "key"),
    [
        ("while True: pass", ESCAPE),
        ("sum(1 for _ in iter(int, 1))", CTRL_C),
        ("while True:\n  try: sim['a'].activation = 0.5\n  except Exception: pass", ESCAPE),
        ("while True: window.canvas.zoom(1)", ESCAPE),
        ("while True: __import__('time').sleep(0.01)", ESCAPE),
    ],
)
def test_an_endless_command_is_stopped(window, console, stop_when, command, key):
    trace = sys.gettrace()
    stop_when(key=key)
    console.execute(command + "\n\n")
    assert "Stopped" in last_line(console) and window.updatesEnabled()
    assert sys.gettrace() is trace and not any("keep_time" in each.name for each in threading.enumerate())
    console.execute("1 + 1")
    assert last_line(console) == "2"


def test_stopping_a_command_leaves_a_debugger_at_work(console, stop_when):
    def debugger(*_traced):
        return None

    usual = sys.gettrace()
    sys.settrace(debugger)
    try:
        stop_when()
        console.execute("while True: sim.add_neurons(50).delete()\n\n")
        assert sys.gettrace() is debugger
    finally:
        sys.settrace(usual)


def test_a_long_run_shows_as_it_goes_and_keeps_its_steps(window, console, stop_when):
    stop_when(lambda dialog: dialog.bar.maximum() and window.timeline.last.text() != "0 steps")
    window.player.play()
    console.execute("sim.run(seconds=1e6)")
    assert "Stopped" in last_line(console) and 0 < window.sim.steps < 10**9 and not window.player.running


def test_output_shows_while_the_command_runs_and_is_bounded(console, stop_when):
    stop_when(lambda _: "tick\ntick" in console.output.toPlainText())
    console.execute("while True: print('tick')\n\n")
    assert "Stopped" in last_line(console) and console.output.blockCount() <= 5000


def test_a_stopped_block_of_edits_is_taken_back_whole(window, console, stop_when):
    stop_when()
    console.execute("with sim.edit('Many'):\n  sim['a'].delete()\n  while True: sim.add_neuron()")
    assert [each.name for each in window.sim.neurons] == ["a"] and not window.sim.history.editing


def test_stopped_training_changes_nothing(window, console, stop_when):
    window.session.open(sim := simgui.load("xor"))
    stop_when(lambda dialog: dialog.bar.maximum())
    console.execute("from simgui.training import train; train(sim, steps=10**6)")
    assert "Stopped" in last_line(console) and not sim.files.modified


def test_earlier_lines_come_back(user, console):
    user.come_back()
    user.keys("1", "Return", "2", "Return", "3", "Up", "Up")
    assert console.input.text() == "1"
    user.keys("Down", "Down")
    assert console.input.text() == "3"


def test_a_cancelled_edit_is_taken_back_and_the_window_never_sees_it(user, window, stop_when):
    sim, seen, spy = window.sim, [], QTimer(window, interval=1)
    spy.timeout.connect(lambda: seen.append(len(sim.neurons)))
    spy.start()

    def work():
        sim.add_neurons(3)
        while True:
            progress.report(0.25)
            time.sleep(0.001)

    stop_when(lambda dialog: dialog.bar.value() == dialog.bar.maximum() / 4 > 0)
    with window.session.reporting():
        long_edit(window.canvas, sim, "Add", work)
    user.until(lambda: seen)
    assert set(seen) == {0} and not sim.history.undo_title and "Cancelled" in window.statusBar().message.text()


@pytest.mark.parametrize("action", ["quit", "theme-dark"])
def test_another_window_keeps_away_from_a_long_edit(user, window, stop_when, action):
    other, seen = simgui.show(), []
    window.files.may_discard = lambda: not seen.append(len(window.sim.neurons))
    window.session.restyled.connect(lambda: seen.append(len(window.sim.neurons)))

    def work():
        window.sim.add_neurons(3)
        while True:
            progress.report(0.25)
            time.sleep(0.001)

    stop_when(lambda dialog: dialog.bar.maximum() and not other.registry[action].trigger())
    with window.session.reporting():
        long_edit(window, window.sim, "Add", work)
    other.close()
    other.deleteLater()
    user.until(lambda: seen or action == "quit")
    assert window.isVisible() and not any(seen)


def test_a_simulation_has_one_window(window):
    assert simgui.show(window.sim) is window


def test_a_cancelled_undo_goes_back(user, window, stop_when, monkeypatch):
    window.sim.add_neuron("a")
    pressed, usual = threading.Event(), window.sim.history.undo
    monkeypatch.setattr(window.sim.history, "undo", lambda: (usual(), pressed.wait(30)))
    stop_when(lambda dialog: not QTimer.singleShot(0, dialog, pressed.set))
    user.choose("undo")
    assert "a" in window.sim and window.sim.history.undo_title == "Add neuron"


def test_a_large_network_is_lowered_off_the_window_s_thread(user, window, monkeypatch):
    threads, usual = [], window.sim.engine.program
    monkeypatch.setattr(player, "_LARGE", 0)
    monkeypatch.setattr(window.sim.engine, "program", lambda t: threads.append(threading.current_thread()) or usual(t))
    window.sim.add_neuron()
    user.choose("step")
    user.until(lambda: window.sim.steps == 1)
    assert threads[0] is not threading.main_thread()


def test_abandoned_work_stops_at_its_next_report(window, stop_when, monkeypatch):
    ended = threading.Event()

    def work():
        try:
            while True:
                progress.report()
        finally:
            ended.set()

    monkeypatch.setattr(waiting, "SHOW_DELAY", 0)
    stop_when()
    assert not window.files.attempt("", lambda: window.files.wait_for("Opening…", work)) and ended.wait(30)


def test_a_job_pauses_while_the_window_is_behind_but_never_for_good(qtbot, window, monkeypatch):
    monkeypatch.setattr(jobs, "_LATE", -1)  # always behind
    monkeypatch.setattr(jobs, "_LONGEST_PAUSE", 60)
    job = jobs.Job(window, progress.report)
    assert not job.task.wait(0.1)
    qtbot.waitUntil(lambda: job.task.done)
    assert jobs.Job(window, progress.report, urgent=True).task.wait(30)

    monkeypatch.setattr(jobs, "_LONGEST_PAUSE", 0.01)
    assert jobs.Job(window, lambda: [progress.report() for _ in range(10_000)]).task.wait(30)


def test_leaving_in_the_middle_of_compiling_ends_the_other_process(qapp, monkeypatch):
    compiling, ended = threading.Event(), []

    class Endless:
        def submit(self, *_):
            compiling.set()
            return Future()

        def shutdown(self, kill_workers):
            ended.append(kill_workers)

    parent = QObject()
    monkeypatch.setattr(caching._COMPILERS, "_idle", [Endless()])
    job = jobs.Job(parent, lambda: caching.compiled(lambda x: x, "i8(i8)", "never in the cache"))
    assert compiling.wait(30)
    jobs.Job.abandon_all()
    assert ended == [True] and job.task.done
    assert jobs.Job(parent, lambda: progress.report() or "goes on").task.result() == "goes on"


@pytest.mark.parametrize("command", ["plot-export-csv", "plot-export-png"])
def test_exporting_a_slow_plot_can_be_cancelled_and_the_plot_still_arrives(user, window, stop_when, tmp_path, command):
    finished = threading.Event()

    def slowly():
        assert threading.current_thread() is not threading.main_thread()
        while not finished.wait(0.005):
            progress.report()
        return Chart([Line([0, 1], [2, 3], "late")])

    class Slow(PlotKind):
        kind = "slow"
        suits = classmethod(lambda cls, thing: True)

        def chart(self, things, recordings):
            return slowly

    window.sim.plots.add(Slow(), window.sim.add_neuron())
    user.until(lambda: window.features["plots"].current)
    view = window.features["plots"].current.view
    user.will_name(tmp_path / "slow")
    stop_when()
    try:
        window.registry[command].trigger()
    finally:
        finished.set()
    assert not list(tmp_path.glob("slow*"))
    user.until(lambda: not view.chart.empty)
    window.registry[command].trigger()
    assert len(list(tmp_path.glob("slow*"))) == 1
