"""Random actions from the registry on random selections. pytest-qt fails the test on any exception in a slot."""

import os
import threading
from concurrent.futures import Future
from contextlib import suppress

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QCheckBox, QComboBox, QDialog, QLineEdit, QPushButton

import simgui
from simgui import progress
from simgui.errors import SimguiError
from simgui.experiments import workers
from simgui.experiments.evolution import settings_of
from simgui.formats import examples, native
from simgui.gui.forms import Draft, FormDialog
from simgui.gui.help.gallery import Gallery
from simgui.gui.shell.jobs import Job
from simgui.gui.shell.palette import Palette
from tests.formats import mutations
from tests.simulation.monkey import same, text
from tests.simulation.moves import MEASURES, Moves
from tests.simulation.whims import NUMBERS, WORDS

SEEDS = range(*map(int, os.environ["MONKEY_SEEDS"].split())) if "MONKEY_SEEDS" in os.environ else range(5)
CROWDED = ("everything.net", "typed-and-evolved.net", "rewarded-lab.net", "hosted.net")
LEFT_OUT = ("close", "quit", "example-")
"""The first two would end the game, and the largest examples are too slow when interpreted."""
BRIEF = {"episodes": 2, "steps": 2, "frames": 2}
"""For the dialogs that start a run."""
pytestmark = [pytest.mark.filterwarnings("ignore::simgui.Caution"), pytest.mark.usefixtures("nothing_to_compile")]


class NoProcess:
    """Stands in for a worker, which would take seconds to start and would compile."""

    _turn = threading.Lock()

    def submit(self, work, *arguments):
        future = Future()
        with self._turn:
            future.set_result(work(*arguments))
        return future

    def release(self, future):
        pass


@pytest.fixture(autouse=True)
def _no_workers(monkeypatch):
    monkeypatch.setattr(workers, "_PROCESSES", NoProcess())


@pytest.fixture(autouse=True)
def _tidy_up(window):
    yield
    for other in set(window.siblings()) - {window}:
        other.close()
        other.deleteLater()
    Job.abandon_all()


def shorten_experiments(sim, whims):
    brief = {"evaluations": 8, "population": 4, "steps": 2, "episodes": 1, "starts": 1, "fresh_starts": 2}
    possible = [f"mean:{name}" for name in sim.neurons[~sim.neurons.cells].name]
    fitness = whims.choice(possible if possible and whims.chance(0.6) else ["", "", "", *MEASURES])
    with suppress(SimguiError), sim.edit("Shorten experiments"):
        settings_of(sim).set(grow=whims.chance(0.3), fitness=fitness, **brief)
        sim.sweep.set(duration=2, unit="steps", seeds=1)


def meddle(place, whims, kinds=(QLineEdit, QComboBox, QCheckBox)):
    """With a field or button of a dialog or panel."""
    found = (each for kind in kinds for each in place.findChildren(kind))
    if not (usable := [each for each in found if each.isVisible() and each.isEnabled()]):
        return
    widget = whims.choice(usable)
    print("meddles with", type(widget).__name__, widget.accessibleName() or widget.property("text"))
    if isinstance(widget, QLineEdit):
        widget.selectAll()
        widget.insert(str(whims.choice(NUMBERS if whims.chance(0.8) else WORDS)))
        QTest.keyClick(widget, Qt.Key.Key_Return)
    elif isinstance(widget, QComboBox):
        QTest.keyClick(widget, whims.choice([Qt.Key.Key_Down, Qt.Key.Key_Down, Qt.Key.Key_Up, Qt.Key.Key_End]))
    else:
        widget.click()


def dismiss(window, whims):
    if popup := QApplication.activePopupWidget():
        popup.close()
    for dialog in window.findChildren(QDialog):
        if dialog.isVisible():
            if isinstance(dialog, FormDialog) and isinstance(draft := dialog.form.handle, Draft):
                draft.set(**{name: value for name, value in BRIEF.items() if name in draft.schema.model_fields})
            if whims.chance(0.5) and not isinstance(dialog, Gallery | Palette):  # nobody would answer their questions
                meddle(dialog, whims)
        if dialog.isVisible():
            dialog.accept() if whims.chance(0.7) else dialog.reject()


@pytest.mark.parametrize("seed", SEEDS)
def test_no_action_on_any_selection_breaks_the_window(user, window, tmp_path, seed):
    moves = Moves(None, seed)
    small = sorted(path for path in examples.networks().values() if path.stat().st_size < 30_000)
    original = moves.one(small) if seed % 3 else mutations.FIXTURES / moves.one(CROWDED)
    window.session.open(simgui.load(original.copy_into(tmp_path)))  # a copy, since Save writes to it
    user.will_name(tmp_path / "out.net")
    timer = QTimer(window, interval=5)
    timer.timeout.connect(lambda: dismiss(window, moves.whims))
    timer.start()
    records = [each for each in window.registry.records.values() if not each.id.startswith(LEFT_OUT)]
    for turn in range(30):
        moves.sim = sim = window.sim
        if moves.whims.chance(0.25):
            with suppress(SimguiError):
                moves.one([moves.move_add_typed, moves.move_connect_typed, moves.move_environment, sim.step])()
        if moves.whims.chance(0.6):
            window.session.select(*(moves.thing() for _ in range(moves.one([1, 1, 2]))))
        able = [each for each in records if window.registry[each.id].isEnabled()]
        particular = [each for each in able if each.enabled]  # most of the others only add something
        experiments = [each for each in particular if "Experiment" in each.menu or each.id == "run-episodes"]
        record = moves.one(moves.one([particular] * 5 + [able] * 3 + [experiments or able] * 2))
        print(record.id, window.session.selection)
        if record in experiments:
            shorten_experiments(sim, moves.whims)
        window.registry[record.id].trigger()
        if record in experiments and moves.whims.chance(0.5):  # or else the next actions meet it under way
            user.until(lambda: not any(window.features[name].busy for name in ("sweeps", "evolution")))
        QApplication.processEvents()
        dismiss(window, moves.whims)
        if moves.whims.chance(0.5):
            meddle(window, moves.whims, moves.one([(QLineEdit, QComboBox), (QCheckBox, QPushButton)]))
        if turn % 3 == 0:
            window.grab()
    for id_ in ("stop-training", "gauge-stop", "stop-evolving", "cancel-sweep"):
        window.registry[id_].trigger()
    window.player.stop()
    timer.stop()
    sim = window.sim
    with suppress(SimguiError, progress.Cancelled):
        simgui.render(sim, tmp_path / "film.gif", start=sim.timeline.start, steps=2, frames=2, width=200)
    same(text(sim), native.network_text(native.parse(text(sim)).model), "the saved file differs")


def test_a_damaged_file_that_opens_can_be_painted(window, tmp_path):
    def look(sim):
        window.session.open(sim)
        window.grab()

    assert sum(
        mutations.try_one(mutations.FIXTURES / name, seed, tmp_path, look) for seed, name in enumerate(CROWDED * 2)
    )
    Job.wait_for_all()
