"""Figures, films and pages."""

import json
import re
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image
from PySide6.QtWidgets import QApplication

import simgui
from simgui.gui.drawing import theme
from simgui.gui.forms import FormDialog


def pixels(path):
    return np.asarray(Image.open(path).convert("RGBA")).astype(int)


def test_an_export_shows_the_whole_network_whatever_is_in_sight(window, tmp_path):
    window.sim.add_neurons(2, at=[(0, 0), (900, 700)])
    window.canvas.fit()
    window.canvas.export(tmp_path / "whole.png")
    window.canvas.zoom(8)
    camera = window.canvas.camera
    window.canvas.export(tmp_path / "zoomed.png")
    assert np.array_equal(pixels(tmp_path / "whole.png"), pixels(tmp_path / "zoomed.png"))
    assert window.canvas.camera == camera


def test_size_text_size_and_background_are_chosen(qapp, tmp_path):
    sim, usual = simgui.load("first-steps"), theme.colours()
    for background in ("dark", "light", "transparent"):
        simgui.render(sim, tmp_path / f"{background}.png", width=300, height=200, background=background)
    dark, light, clear = (pixels(tmp_path / f"{name}.png") for name in ("dark", "light", "transparent"))
    assert dark.shape == (400, 600, 4) and dark[0, 0, 0] < 80 < 200 < light[0, 0, 0] and clear[0, 0, 3] == 0
    assert clear[..., 3].max() == 255 and theme.colours() is usual
    simgui.render(sim, tmp_path / "a.svg", width=600, height=400, text_size=200, title="<b>Mine</b>")
    drawing = (tmp_path / "a.svg").read_text()
    assert 'viewBox="0 0 300 200"' in drawing and "&lt;b&gt;Mine" in drawing


def test_settings_apply_to_a_copied_picture_and_a_plot_keeps_its_title(user, window, tmp_path):
    window.sim.plots.add("bars", window.sim.add_neuron("a"), label="My bars")
    user.choose("figure-style")
    dialog = user.dialog(FormDialog)
    user.type(dialog.form.editors["width"], "320")
    dialog.accept()
    user.choose("copy-picture")
    assert QApplication.clipboard().image().width() == 640
    user.until(lambda: window.features["plots"].docks)
    (dock,) = window.features["plots"].docks.values()
    dock.view.export(tmp_path / "plot.svg")
    assert "My bars" in (tmp_path / "plot.svg").read_text()


@pytest.mark.parametrize("suffix", [".gif", ".webp"])
def test_a_film_has_its_frames_and_runs_as_usual(qapp, tmp_path, suffix):
    sim, plain = simgui.load("first-steps"), simgui.load("first-steps")
    simgui.render(sim, tmp_path / f"a{suffix}", "gauge", steps=200, frames=5, width=200, height=150)
    plain.run(200)
    film = Image.open(tmp_path / f"a{suffix}")
    assert (film.n_frames, film.size) == (5, (200, 150))
    assert sim.neurons.activation.tolist() == plain.neurons.activation.tolist()


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg")
def test_an_mp4_has_its_frames(qapp, tmp_path):
    simgui.render(simgui.load("first-steps"), tmp_path / "a.mp4", "world", steps=9, frames=4, width=201, height=151)
    command = ["ffmpeg", "-i", tmp_path / "a.mp4", "-f", "rawvideo", "-pix_fmt", "gray", "-"]
    assert len(subprocess.run(command, capture_output=True, check=True).stdout) == 4 * 202 * 152


def test_a_stretch_of_the_timeline_is_recorded_by_mouse(user, window, tmp_path):
    window.session.open(simgui.load("first-steps"))
    window.sim.run(30)
    user.choose("export-page")
    dialog = user.dialog(FormDialog)
    user.type(dialog.form.editors["start"], "10")
    user.type(dialog.form.editors["steps"], "2")
    user.will_name(path := tmp_path / "a.html")
    dialog.accept()
    user.until(path.exists)
    run = json.loads(re.search(r'application/json">(.*?)</script>', path.read_text("utf-8"))[1])
    assert [caption for caption, _ in run["frames"]] == ["Step 10", "Step 11", "Step 12"]
    assert window.sim.timeline.end == 30


def test_a_film_may_end_before_what_is_selected_was_made(user, window, tmp_path):
    sim = window.sim
    cells = sim.add_population("cells", 3)
    sim.run(10)
    window.session.select(sim.connect(cells, cells))
    sim.run(10)
    user.choose("export-page")
    dialog = user.dialog(FormDialog)
    user.type(dialog.form.editors["steps"], "2")
    user.will_name(path := tmp_path / "a.html")
    dialog.accept()
    user.until(path.exists)
    assert (sim.steps, window.session.selection) == (2, [])
    sim.rewind(20)
    assert len(sim.projections) == 1


def test_mistakes_name_their_cause_and_replace_nothing(qapp, tmp_path):
    sim = simgui.load("first-steps")
    sim.save(tmp_path / "a.net")
    (tmp_path / "a.net").rename(tmp_path / "a.gif")
    for name, options, cause in (
        ("a.gif", {}, "is a network"),
        ("b.gif", {"start": 5}, "what can be reached"),
        ("b.gif", {"panel": "plots"}, "no plots"),
        ("b.png", {"steps": 5}, "belongs to a film"),
        ("b.gif", {"width": 4000, "height": 4000}, "the limit"),
    ):
        with pytest.raises(simgui.SimguiError, match=cause):
            simgui.render(sim, tmp_path / name, **options)
    assert [each.name for each in tmp_path.iterdir()] == ["a.gif"]


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_a_browser_shows_the_page_and_users_text_stays_text(qapp, tmp_path):
    sim, trap = simgui.load("first-steps"), '"></title></script><script>document.title = "ran"</script>'
    sim.notes, sim.files.title = [trap], trap
    sim.plots.add("bars", sim.neurons, label=trap)
    simgui.render(sim, tmp_path / "a.html", steps=2)
    command = [
        "chromium",
        "--headless",
        "--no-sandbox",
        "--disable-background-networking",
        f"--user-data-dir={tmp_path}",
    ]
    page = subprocess.run(
        [*command, "--dump-dom", (tmp_path / "a.html").as_uri()], capture_output=True, text=True
    ).stdout
    assert '<output id="caption">Step 0</output>' in page and page.count('src="data:image/webp') == 4
    assert "<title>ran" not in page and page.count("&lt;script&gt;document.title") >= 3
    # The same page without its policy, so that a script can use the controls.
    use = """<script>moment.value = 1; moment.dispatchEvent(new Event("input")); document.title = caption.value;
        play.click(); setTimeout(() => (document.title += `, ${caption.value}, ${play.textContent}`), 500)</script>"""
    free = re.sub("<meta http-equiv.*", "", (tmp_path / "a.html").read_text("utf-8"))
    (tmp_path / "b.html").write_text(free + use, "utf-8")
    command += ["--virtual-time-budget=2000", "--dump-dom", (tmp_path / "b.html").as_uri()]
    assert "<title>Step 1, Step 2, Play</title>" in subprocess.run(command, capture_output=True, text=True).stdout
