"""What holds for every bundled example and drawing."""

import runpy
import tomllib
from importlib.resources import files
from pathlib import Path

import pytest
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer
from scipy.spatial.distance import pdist

import simgui
from simgui.formats import examples
from simgui.formats.packing import unpack
from simgui.model.world import LOOKS, SIGNATURES

BUILDERS = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "examples" / "build.py"))["builders"]()


def alike(first, second):
    """Equal but for rounding: solved decoders differ in their last digits from one processor to another."""
    if isinstance(first, dict) and isinstance(second, dict):
        return first.keys() == second.keys() and all(alike(first[key], second[key]) for key in first)
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(alike, first, second, strict=True))
    if all(isinstance(value, str) and value.startswith("f8:") for value in (first, second)):
        return unpack(first, "") == pytest.approx(unpack(second, ""), rel=1e-7, abs=1e-12) if first != second else True
    return first == (pytest.approx(second, rel=1e-9) if isinstance(second, float) else second)


def test_every_network_has_a_script_and_no_world_shares_its_name():
    assert BUILDERS.keys() == examples.networks().keys()
    assert not examples.networks().keys() & examples.worlds().keys()


@pytest.mark.parametrize("name", BUILDERS)
def test_a_network_is_what_its_script_builds(name, tmp_path):
    BUILDERS[name]().save(tmp_path / "built.net")
    built, bundled = (tomllib.loads(p.read_text("utf-8")) for p in (tmp_path / "built.net", examples.networks()[name]))
    assert alike(built, bundled), f"run: python scripts/examples/build.py {name}"


@pytest.mark.parametrize("name", examples.networks())
def test_neurons_are_labelled_and_have_room(name):
    neurons = (every := simgui.load(name).neurons)[every.group < 0]
    assert all(neurons.label)
    assert (pdist(neurons.positions) >= 80).all()


@pytest.mark.parametrize("name", [*examples.networks(), *examples.worlds()])
def test_notes_open_with_one_sentence(name):
    summary, *rest = simgui.load(name).notes
    assert summary.endswith(".")
    assert ". " not in summary
    assert rest


@pytest.mark.parametrize("name", ["icon", *(f"sprites/{kind}" for kind in [*SIGNATURES, *LOOKS, "plain"])])
def test_qt_draws_the_artwork(name, qapp):
    renderer = QSvgRenderer(str(files("simgui.resources") / f"{name}.svg"))
    assert renderer.viewBox().getRect() == (0, 0, 64, 64)
    image = QImage(32, 32, QImage.Format.Format_ARGB32)
    image.fill(0)
    with QPainter(image) as painter:
        renderer.render(painter)
    assert (image.pixelColor(16, 16).alpha(), image.pixelColor(0, 0).alpha()) == (255, 0)
