"""The Network > Add menu. It lists whatever rules and stimuli are declared."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from PySide6.QtGui import QCursor, QImage, QImageReader, QPainter, Qt
from PySide6.QtWidgets import QToolButton

from simgui import rules
from simgui.errors import FileError
from simgui.gui.canvas.poisson_dialog import offer_poisson_input, poisson_targets
from simgui.gui.forms import Draft, FormDialog
from simgui.gui.forms.editors import capitalised
from simgui.gui.shell.actions import Action
from simgui.gui.shell.add_palette import AddPalette
from simgui.gui.shell.waiting import long_edit
from simgui.model.columns import Floats
from simgui.spec import Choice, Spec, param

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window

_MENU = "Network/Add"
_LONGEST_SIDE = 128
_ICONS = {
    "threshold": "stairs-up",
    "linear": "vector-line",
    "binary": "toggle-switch-outline",
    "relu": "angle-obtuse",
    "sigmoid": "chart-bell-curve-cumulative",
    "tanh": "math-integral",
    "random": "dice-5-outline",
    "decay": "trending-down",
    "iac": "swap-horizontal-circle-outline",
    "naka-rushton": "chart-ppf",
    "lif-rate": "speedometer",
    "lif": "sawtooth-wave",
    "izhikevich": "pulse",
    "adex": "flash-outline",
    "precise-lif": "timer-outline",
    "regular-encoder": "metronome",
    "poisson-encoder": "barcode",
    "bernoulli-encoder": "dice-multiple-outline",
    "latency-encoder": "timer-sand",
    "constant": "tune-variant",
    "piecewise": "stairs",
    "table": "table",
    "pulses": "square-wave",
    "sine": "sine-wave",
    "expression": "function-variant",
}


class _Population(Spec):
    size: int = param(100, "How many neurons it has.", ge=1, le=10**6)
    rule: rules.NeuronRule = param(rules.LIF(), "How its neurons answer their input.")


def _heading(choice: type[Choice]) -> str:
    return " ".join(map(capitalised, choice.title().split()))


def _family(rule: type[rules.NeuronRule]) -> str:
    return (
        "Encoder" if issubclass(rule, rules.Encoder) else "Spiking Neuron" if rule.spikes is True else "Graded Neuron"
    )


def _neuron(rule: type[rules.NeuronRule]) -> Action:
    title = f"Add {_heading(rule)}" + ("" if "encoder" in rule.title().lower() else " Neuron")
    menu = f"{_MENU}/{_family(rule)}"
    icon = _ICONS.get(rule.kind, "hexagon-outline" if rule.spikes else "circle-outline")
    return Action(f"add-{rule.kind}", title, lambda w: w.canvas.add_neuron(rule()), menu, icon, tip=rule.__doc__ or "")


def _add_stimulus(window: Window, value: rules.Role, **fields: Any) -> None:
    window.canvas.present(window.sim.add_stimulus(None, value, at=window.canvas.next_spot(), **fields))


def _stimulus(role: type[rules.Role]) -> Action:
    title, menu = f"Add {_heading(role)} Stimulus", f"{_MENU}/Stimulus"
    icon = _ICONS.get(role.kind, "waveform")
    return Action(
        f"add-{role.kind}-stimulus", title, lambda w: _add_stimulus(w, role()), menu, icon, tip=role.__doc__ or ""
    )


def _add_population(window: Window) -> None:
    def add(new: _Population) -> None:
        build = partial(window.sim.add_population, None, new.size, new.rule, at=window.canvas.next_spot())
        window.canvas.present(long_edit(window, window.sim, "Add population", build))

    FormDialog(window, window.session, "Add Population", Draft(_Population()), "Add", add).open()


def brightness(path: Path) -> Floats:
    """A picture's pixels from 0 (black or clear) to 1 (white). A large one is scaled down."""
    reader = QImageReader(str(path))
    reader.setDecideFormatFromContent(True)
    reader.setAutoTransform(True)
    if (image := reader.read()).isNull():
        raise FileError(f"{path.name}: cannot be read as a picture ({reader.errorString().lower()}); try PNG or JPEG")
    if (longest := max(image.width(), image.height())) > _LONGEST_SIDE:
        width, height = (max(round(side * _LONGEST_SIDE / longest), 1) for side in (image.width(), image.height()))
        image = image.scaled(width, height, mode=Qt.TransformationMode.SmoothTransformation)
    flat = QImage(image.size(), QImage.Format.Format_RGBX8888)
    flat.fill(Qt.GlobalColor.black)
    with QPainter(flat) as painter:
        painter.drawImage(flat.rect(), image)
    pixels = np.frombuffer(flat.constBits(), np.uint8).reshape(flat.height(), flat.width(), 4)
    return (pixels @ (0.299, 0.587, 0.114, 0) / 255).round(4)


def _add_image(window: Window) -> None:
    if path := window.files.ask_open("Add Image Stimulus", "Pictures (*.png *.jpg *.jpeg *.bmp *.gif *.pgm)"):
        pixels = brightness(path)
        role = rules.Constant(value=tuple(pixels.ravel().tolist()), low=0, high=1)
        _add_stimulus(window, role, columns=pixels.shape[1], label=path.stem)
        window.session.say(f"Added a stimulus of {pixels.shape[1]} by {pixels.shape[0]} values from 0 to 1.")


def _add_text(window: Window) -> None:
    canvas = window.canvas
    text = window.sim.add_text("Note", at=canvas.next_spot() if canvas.spot is None else canvas.marked_spot())
    canvas.present(text)
    canvas.text_editor.edit(text)


def _pop_up(window: Window) -> None:
    buttons = (each for each in window.registry["add-menu"].associatedObjects() if isinstance(each, QToolButton))
    place = next((button.mapToGlobal(button.rect().bottomLeft()) for button in buttons), QCursor.pos())
    AddPalette(window, window.registry, window.session.magnification).pop_up(place)


def actions() -> list[Action]:
    stimuli = (role for role in rules.Role.kinds.values() if issubclass(role, rules.Stimulus))
    return [
        Action(
            "add-menu",
            "Add…",
            _pop_up,
            icon="shape-plus-outline",
            keys=["A"],
            scope="network",
            tip="Search all the kinds of neurons, stimuli, networks and objects.",
        ),
        *map(_neuron, rules.NeuronRule.kinds.values()),
        *map(_stimulus, stimuli),
        Action(
            "add-image",
            "Add Image Stimulus…",
            _add_image,
            f"|{_MENU}/Stimulus",
            "image-outline",
            tip="A value for each pixel.",
        ),
        Action(
            "add-poisson-input",
            "Add Poisson Input…",
            offer_poisson_input,
            f"{_MENU}/Stimulus",
            "shimmer",
            enabled=lambda window: any(poisson_targets(window)),
            tip="Random spikes, at any total rate, into each of the selected spiking neurons.",
        ),
        Action("add-text", "Add Text", _add_text, f"|{_MENU}", "format-text", ["T"], "network"),
        Action(
            "add-population", "Add Population…", _add_population, _MENU, "dots-grid", tip=rules.Population.__doc__ or ""
        ),
    ]
