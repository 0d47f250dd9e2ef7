"""The canvas beside one QGraphicsItem per object, and start-up beside a bare pyqtgraph window.

Run it on an idle machine with a display: `xvfb-run -a -s "-screen 0 1366x768x24" python benchmarks/window.py`.
Name `canvas`, `start-up` or `cold` to run one part.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time

NEURONS, LINKS, COLUMNS = 5000, 50_000, 80
SECONDS, ROUNDS = 3, 5


def big_network(reach):
    """A grid of active neurons whose Hebbian links span at most `reach` places each way."""
    import numpy as np

    import simgui

    sim, random = simgui.Simulation(seed=1), np.random.default_rng(1)
    rows, columns = np.divmod(np.arange(NEURONS), COLUMNS)
    neurons = sim.add_neurons(NEURONS, at=np.column_stack((columns, rows)) * 60.0)
    sources = random.integers(NEURONS, size=LINKS)
    row, column = (
        random.integers(np.maximum(axis[sources] - reach, 0), np.minimum(axis[sources] + reach, axis.max()) + 1)
        for axis in (rows, columns)
    )
    targets = np.minimum(row * COLUMNS + column, NEURONS - 1)
    sim.connect(neurons[sources], neurons[targets], learning=simgui.rules.Hebbian(), pattern="one-to-one").randomise()
    neurons.randomise()
    sim.speed = 60
    sim.step()
    return sim


def spin_until(condition):
    from PySide6.QtCore import QEventLoop, QTimer

    loop, timer = QEventLoop(), QTimer(interval=1)
    timer.timeout.connect(lambda: condition() and loop.quit())
    timer.start()
    loop.exec()


def spin(seconds):
    end = time.perf_counter() + seconds
    spin_until(lambda: time.perf_counter() > end)


def item_frame_rate(sim, size):
    """The peer steps the same engine and recolours only its neurons, from cached brushes."""
    import numpy as np
    from PySide6.QtCore import Qt
    from PySide6.QtGui import QBrush, QPainter, QPen
    from PySide6.QtWidgets import QApplication, QGraphicsScene, QGraphicsView

    from simgui.gui.drawing import theme

    scene, links = QGraphicsScene(), sim.links
    brushes = [QBrush(theme.colours().signed(level)) for level in np.linspace(-1, 1, 49)]
    pens = [QPen(theme.faded(theme.colours().signed(sign), 0.12), 0) for sign in (1, -1)]
    for ends, weight in zip(np.hstack((links.source.positions, links.target.positions)), links.weight, strict=True):
        scene.addLine(*ends, pens[int(weight < 0)])
    discs = [scene.addEllipse(x - 17, y - 17, 34, 34) for x, y in sim.neurons.positions]
    view = QGraphicsView(scene)
    view.setRenderHint(QPainter.RenderHint.Antialiasing)
    view.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.FullViewportUpdate)
    view.resize(size)
    view.show()
    view.fitInView(scene.itemsBoundingRect(), Qt.AspectRatioMode.KeepAspectRatio)
    spin(0.5)
    times = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        sim.step()
        for disc, shade in zip(discs, (np.clip(sim.neurons.activation, -1, 1) * 24 + 24).astype(int), strict=True):
            disc.setBrush(brushes[shade])
        view.viewport().repaint()
        times.append(time.perf_counter() - start)
        QApplication.processEvents()
    view.close()
    return 1 / statistics.median(times)


def frame_time(sim, canvas):
    """A step and a repaint with no wait between frames, which is how the peer is timed."""
    start = time.perf_counter()
    sim.step()
    canvas.repaint()
    return time.perf_counter() - start


def watch_frames(canvas):
    """A list that gets the time and the step of each frame, as it is finished."""
    frames, draw = [], canvas.draw

    def watched(painter, *, exporting):
        draw(painter, exporting=exporting)
        frames.append((time.perf_counter(), canvas.session.sim.steps))

    canvas.draw = watched
    return frames


def latency(window, frames, edit):
    """Milliseconds until the first frame after an edit, and frames until every link has been painted again."""
    results = []
    for _ in range(ROUNDS):
        spin(0.1)
        start, layer = time.perf_counter(), window.canvas.picture.layer
        frames.clear()
        wanted = layer.begun + 1
        edit()
        spin_until(lambda: frames)
        spin_until(lambda: layer.finished >= wanted)  # noqa: B023
        results.append(((frames[0][0] - start) * 1000, len(frames), (frames[-1][0] - start) * 1000))
    return map(statistics.median, zip(*results, strict=True))


def time_canvas(title, reach):
    import simgui

    sim = big_network(reach)
    window = simgui.show(sim)
    frames = watch_frames(window.canvas)
    window.player.play()
    spin(1)
    frames.clear()
    spin(SECONDS)
    ours = len({step for _, step in frames}) / SECONDS  # only frames that show a new step count
    flat_out = 1 / statistics.mean(frame_time(sim, window.canvas) for _ in range(200))
    rows = []
    for name, edit in {
        "move a neuron": lambda: sim.neurons[0].move_to(sim.neurons[0].positions + 10),
        "delete a neuron": lambda: sim.neurons[-1].delete(),
        "add a link": lambda: window.canvas.link([sim.neurons[0]], sim.neurons[1]),
        "randomise weights": window.registry["randomise-weights"].trigger,
        "select all and move": lambda: (
            window.registry["select-all"].trigger(),
            sim.neurons.move_to(sim.neurons.positions + 10),
        ),
    }.items():
        first, count, whole = latency(window, frames, edit)
        rows.append((f"{title}: {name}", f"shows in {first:.0f} ms; all links in {count:.0f} frames, {whole:.0f} ms"))
    window.close()
    peer = item_frame_rate(sim, window.canvas.size())
    for name, rate in (("flat out", flat_out), ("playing at 60 steps/s", ours)):
        report(f"{title}, {name}", f"{rate:.0f} frames/s", f"{peer:.2f} frames/s", f"{rate / peer:.1f} times as fast")
    for row in rows:
        report(*row)


def time_population(size):
    """Painting alone, since a step of so many neurons would hide it."""
    import simgui

    sim = simgui.Simulation(seed=1)
    cells = sim.add_population("cells", size, simgui.rules.LIF(bias=1.5))
    cells.neurons.randomise()
    window, times = simgui.show(sim), []
    spin(0.3)
    for _ in range(30):
        sim.step()
        start = time.perf_counter()
        window.canvas.repaint()
        times.append(time.perf_counter() - start)
    window.close()
    report(f"A population of {size:,}", f"{statistics.median(times) * 1000:.1f} ms to paint")


def report(work, ours, peer="", ratio=""):
    print(f"| {work} | {ours} | {peer} | {ratio} |", flush=True)


def canvas():
    from PySide6.QtWidgets import QApplication

    from simgui.gui.shell.jobs import Job

    app = QApplication([])
    time_canvas("Short local links", 3)
    time_canvas("Long random links", NEURONS)
    time_population(200_000)
    Job.wait_for_all()
    app.shutdown()


_BARE = """
import os, pyqtgraph
class Plot(pyqtgraph.PlotWidget):
    def paintEvent(self, event):
        super().paintEvent(event)
        pyqtgraph.QtCore.QTimer.singleShot(0, lambda: os._exit(0))
app = pyqtgraph.mkQApp()
plot = Plot()
plot.show()
app.exec()
"""
_LAUNCH = """
import os, time
from PySide6.QtCore import QTimer
from simgui.cli import main
from simgui.gui.canvas import Canvas
usual = Canvas.draw
def drawn(canvas, *args, **options):
    usual(canvas, *args, **options)
    Canvas.draw = usual  # not paintEvent: PySide keeps a bare pointer to an override
    QTimer.singleShot(0, lambda: ready(canvas.window()))
Canvas.draw = drawn
{}
main([])
"""
_LEAVE = "def ready(window): os._exit(0)"
_PLAY = """
beats = []
def ready(window):
    if beats:
        return
    def beat():
        beats.append(time.perf_counter())
        if window.sim.steps > 60 and len(window.sim.gauge.dots.layout.coordinates) > 10:
            gap = max(after - before for before, after in zip(beats, beats[1:]))
            print(f"longest freeze {gap * 1000:.0f} ms; 60 steps and their dots after {beats[-1] - beats[0]:.1f} s")
            os._exit(0)
    timer = QTimer(window, interval=5)
    timer.timeout.connect(beat)
    timer.start()
    beat()
    window.registry["play"].trigger()
"""


def run(code, **environment):
    """The seconds that it takes, and what it prints."""
    start, command = time.perf_counter(), [sys.executable, "-u", "-c", code]
    output = subprocess.check_output(command, env=os.environ | environment, timeout=300, text=True)
    return time.perf_counter() - start, output.strip()


def start_up():
    pairs = [(run(_LAUNCH.format(_LEAVE))[0], run(_BARE)[0]) for _ in range(ROUNDS)]
    ours, peer = map(statistics.median, zip(*pairs, strict=True))
    report("Start-up", f"{ours:.2f} s", f"{peer:.2f} s", f"{ours / peer:.2f} times as long")


def cold():
    with tempfile.TemporaryDirectory() as cache:
        for title in ("First run, compiling", "Second run"):
            report(title, run(_LAUNCH.format(_PLAY), NUMBA_CACHE_DIR=cache)[1])


if __name__ == "__main__":
    parts = {"canvas": canvas, "start-up": start_up, "cold": cold}
    with tempfile.TemporaryDirectory() as settings:
        os.environ["XDG_CONFIG_HOME"] = settings  # a first launch, whatever the user has done before
        report("Work", "simgui", "Peer", "Ratio")
        report(*["---"] * 4)
        for part in sys.argv[1:] or parts:
            parts[part]()
