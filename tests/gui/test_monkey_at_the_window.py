"""Random actions from the registry on random selections. pytest-qt fails the test on any exception in a slot."""

import os
from contextlib import suppress

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QDialog

import simgui
from simgui import coding
from simgui.coding import coding_curve
from simgui.engine.program import Program
from simgui.errors import SimguiError
from simgui.formats import examples, native
from simgui.gauge import responses
from simgui.gui.shell.jobs import Job
from simgui.reinforcement import maps
from tests.formats import mutations
from tests.simulation.monkey import same, text
from tests.simulation.moves import Moves

SEEDS = range(*map(int, os.environ["MONKEY_SEEDS"].split())) if "MONKEY_SEEDS" in os.environ else (0, 1, 2, 32, 119)
ELSEWHERE = ("File", "Help", "Example", "Experiment")
CROWDED = ("everything.net", "typed-and-evolved.net", "rewarded-lab.net", "hosted.net")
EXPERIMENTS = ("write-lab", "show-ghosts", "clear-generations")
"""Those that start no other process or window."""
pytestmark = pytest.mark.filterwarnings("ignore::simgui.Caution")


@pytest.fixture(autouse=True)
def _nothing_to_compile(monkeypatch):
    monkeypatch.setattr(Program, "uncompiled", lambda self: [])
    run = Program.run
    monkeypatch.setattr(Program, "run", lambda self, first, steps, interpreted=True: run(self, first, steps, True))
    # Interpreted, a whole coding curve, response map or value map would take minutes.
    monkeypatch.setattr(responses, "_MOST_PLACES", 4)
    monkeypatch.setattr(responses, "MOVES", 1)
    monkeypatch.setattr(maps, "_MOVES", 1)
    monkeypatch.setattr(maps, "_ACROSS", 2)
    monkeypatch.setattr(coding, "coding_curve", lambda rule, dt, *_: coding_curve(rule, dt, 20 * dt, 5))


def dismiss(window, whims):
    if popup := QApplication.activePopupWidget():
        popup.close()
    for dialog in window.findChildren(QDialog):
        if dialog.isVisible():
            dialog.accept() if whims.chance(0.7) else dialog.reject()


@pytest.mark.parametrize("seed", SEEDS)
def test_no_action_on_any_selection_breaks_the_window(user, window, tmp_path, seed):
    moves = Moves(None, seed)
    small = sorted(path for path in examples.networks().values() if path.stat().st_size < 30_000)
    moves.sim = sim = simgui.load(moves.one(small) if seed % 3 else mutations.FIXTURES / moves.one(CROWDED))
    window.session.open(sim)
    user.will_name(tmp_path / "out.csv")
    timer = QTimer(window, interval=5)
    timer.timeout.connect(lambda: dismiss(window, moves.whims))
    timer.start()
    records = [each for each in window.registry.records.values() if not each.menu.lstrip("|").startswith(ELSEWHERE)]
    records.remove(window.registry.records["run-episodes"])  # interpreted, it would take minutes
    records += [window.registry.records[id_] for id_ in EXPERIMENTS]
    for turn in range(30):
        if moves.whims.chance(0.25):
            with suppress(SimguiError):
                moves.one([moves.move_add_typed, moves.move_connect_typed, moves.move_environment, sim.step])()
        if moves.whims.chance(0.6):
            window.session.select(*(moves.thing() for _ in range(moves.one([1, 1, 2]))))
        able = [each for each in records if window.registry[each.id].isEnabled()]
        particular = [each for each in able if each.enabled]  # most of the others only add something
        action = window.registry[moves.one(particular if moves.whims.chance(0.7) else able).id]
        print(action.objectName(), window.session.selection)
        action.trigger()
        QApplication.processEvents()
        dismiss(window, moves.whims)
        if turn % 3 == 0:
            window.grab()
    for id_ in ("stop-training", "gauge-stop"):
        window.registry[id_].trigger()
    window.player.stop()
    timer.stop()
    with suppress(SimguiError):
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
