import gc
import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

from simgui import coding, progress
from simgui.coding import coding_curve
from simgui.engine.program import Program
from simgui.gauge import responses
from simgui.measures import Measure
from simgui.model.parts import Part
from simgui.reinforcement import maps
from simgui.spec import Choice

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if os.name == "nt":  # there the offscreen platform finds no fonts by itself
    os.environ.setdefault("QT_QPA_FONTDIR", str(Path(os.environ["WINDIR"], "Fonts")))
settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


def pytest_collection_finish():
    """As the `simgui` command does: what has been imported stays, so searching it for garbage only costs time."""
    gc.freeze()
    gc.set_threshold(10_000)


@pytest.fixture(autouse=True)
def _forget_what_a_test_declares():
    yield
    for family in (*Choice.__subclasses__(), Measure):
        for word in [word for word, kind in family.kinds.items() if not kind.__module__.startswith("simgui.")]:
            del family.kinds[word]
    for name in [name for name, part in Part.known.items() if not part.module.startswith("simgui.")]:
        del Part.known[name]


@pytest.fixture(autouse=True)
def _same_draws(request):
    """Or data from a file's shared generator would depend on which tests had run before."""
    if shared := getattr(request.module, "RANDOM", None):
        shared.bit_generator.state = np.random.default_rng(0).bit_generator.state


@pytest.fixture
def simbrain_files():
    """Real Simbrain files. Their licence keeps them out of this repository, so tests that need them may skip."""
    folder = Path(os.environ.get("SIMBRAIN_FILES", Path(__file__).parents[2] / "shared" / "simbrain"))
    if not folder.is_dir():
        pytest.skip("set SIMBRAIN_FILES to a folder of Simbrain's own files")
    return folder


@pytest.fixture
def nothing_to_compile(monkeypatch):
    """For random use, in which every other network would need kernels of its own."""

    def interpret(self, first, steps, interpreted=True, run=Program.run):
        if steps > 200:  # as a user would, who had to wait so long
            raise progress.Cancelled
        run(self, first, steps, True)

    monkeypatch.setattr(Program, "uncompiled", lambda self: [])
    monkeypatch.setattr(Program, "run", interpret)
    # Interpreted, a whole coding curve, response map or value map would take minutes.
    monkeypatch.setattr(responses, "_MOST_PLACES", 4)
    monkeypatch.setattr(responses, "MOVES", 1)
    monkeypatch.setattr(maps, "_MOVES", 1)
    monkeypatch.setattr(maps, "_ACROSS", 2)
    monkeypatch.setattr(coding, "coding_curve", lambda rule, dt, *_: coding_curve(rule, dt, 20 * dt, 5))
