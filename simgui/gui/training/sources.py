"""The Train > Data menu: where trials, pictures and texts come from."""

import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

from pydantic import create_model
from PySide6.QtWidgets import QComboBox, QInputDialog

from simgui import training
from simgui.editing.neurons import Neurons
from simgui.errors import Caution, InvalidValue
from simgui.formats import sheets
from simgui.gui.canvas.image_boxes import Pad
from simgui.gui.canvas.pad import paper_and_ink
from simgui.gui.forms.dialog import Draft, FormDialog
from simgui.gui.shell.actions import Action
from simgui.gui.shell.waiting import long_edit
from simgui.gui.training.design import remove_network
from simgui.model.dataset import Dataset
from simgui.simulation import Simulation
from simgui.spec import Spec, param
from simgui.training.circuit import Circuit
from simgui.training.data import task_group
from simgui.training.tiers import Untrainable
from simgui.training_data.parts import TRAINING
from simgui.training_data.samples import MAX_TRIAL_STEPS, Images, Text

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window

_ONE_SERIES, _MARKED = "none: it is one series", "those marked as targets"
_TRIAL_HEADINGS = {"trial", "run", "sequence", "episode", "series", "id", "subject"}
_USUAL_PIECES = 20


class _Folder(Spec):
    size: int | None = param(
        None, "The side of the square that they are scaled to. Usually 32 at most.", ge=1, le=1000, none="Usual"
    )
    colour: bool = param(False, "Keep red, green and blue.")


def take(window: Window, title: str, *uses: Callable[[Simulation], object]) -> None:
    """Change the examples, and show them. The first of `uses` gets the usual network, if there is none or a task's."""
    sim, feature = window.sim, window.features["training"]
    news: list[str] = []

    def work() -> bool:
        with warnings.catch_warnings(record=True, action="always", category=Caution) as cautions:
            uses[0](sim)
        if isinstance(sim.model[TRAINING].samples, Text):
            sim.training.set(autoencoder=False)  # which a text cannot be
        news.extend(str(each.message) for each in cautions if each.category is Caution)
        if replaced := _learns_task(sim):
            remove_network(sim)
            news.append("The task's network has been replaced. Undo brings it back.")
        if built := replaced or not len(sim.model.neurons):
            training.build_network(sim)
            if isinstance(sim.model[TRAINING].samples, Images):
                sim.gauge.on = False  # the pad needs its room
        for use in uses[1:]:
            use(sim)
        return built

    feature.present(fit=long_edit(window, sim, title, work))
    feature.panel.show_examples()
    if news:
        window.session.say(" ".join(news))


def _learns_task(sim: Simulation) -> bool:
    with suppress(Untrainable):
        return task_group(sim) is not None and Circuit(sim).task is not None
    return False


def pad_of(window: Window) -> Pad | None:
    """The one that is selected, or else the newest."""
    if not window.sim.model[TRAINING].samples:
        return None
    pads = [box for box in window.canvas.picture.scene().boxes if isinstance(box, Pad)]
    chosen = [each.ids for each in window.session.selection if each.table_name == "groups"]
    return max(pads, key=lambda pad: (any(pad.id in ids for ids in chosen), pad.id), default=None)


def _digits(classes: range, window: Window) -> None:
    """A new network gets an output for every digit, so that the others can follow."""
    take(window, "Choose digits", training.use_digits, partial(training.use_digits, classes=classes))


def _open_folder(window: Window) -> None:
    if not (folder := window.files.ask_folder("Open a Folder with a Subfolder for Each Class")):
        return

    def run(options: _Folder) -> None:
        use = partial(training.use_images, images=folder, size=options.size, colour=options.colour)
        take(window, "Open pictures", use)

    intro = f"Each subfolder of “{folder.name}” holds the pictures of one class."
    FormDialog(window, window.session, "Open Pictures", Draft(_Folder()), "Open", run, intro).open()


def _open_text(window: Window) -> None:
    if path := window.files.ask_open("Open Text", "Text (*.txt *.md)"):
        old = window.sim.model[TRAINING].samples
        by, most = (old.by, old.most) if isinstance(old, Text) else (Text.by, Text.most)
        take(window, "Open text", partial(training.use_text, text=path, by=by, vocabulary=most))


def _open_sequences(window: Window) -> None:
    if path := window.files.ask_open("Open Sequences", sheets.FILTER):
        _ask_for_trials(window, window.files.wait_for("Reading the table…", partial(sheets.read_dataset, path)))


def _ask_for_trials(window: Window, data: Dataset) -> None:
    names = [f"{column.name} (column {place + 1})" for place, column in enumerate(data.columns)]
    headed = [name for name, each in zip(names, data.columns, strict=True) if each.name.lower() in _TRIAL_HEADINGS]
    targets = [_MARKED] * bool(data.having("target")) + names[::-1]
    piece = None if headed else max(len(data.values) // _USUAL_PIECES, 2)
    fields: dict[str, Any] = {
        "trial": (
            Literal[_ONE_SERIES, *names],
            param(next(iter(headed), _ONE_SERIES), "The column that names each row's trial.", title="Trial column"),
        ),
        "target": (Literal[*targets], param(targets[0], "The column to predict. An empty cell is not scored.")),
        "length": (
            int | None,
            param(
                piece and min(piece, MAX_TRIAL_STEPS),
                "Cut longer trials into pieces of so many steps, so that pieces of one series can be held out.",
                title="Longest trial",
                ge=1,
                le=MAX_TRIAL_STEPS,
                none="No limit",
            ),
        ),
    }

    def run(choice: Any) -> None:
        trial, target = (names.index(each) if each in names else None for each in (choice.trial, choice.target))
        use = partial(training.use_sequences, inputs=data, trial=trial, target=target, length=choice.length)
        take(window, "Use sequences", use)

    draft = Draft(create_model("Trials", __base__=Spec, **fields)())
    intro = "Each row is one step, in order. The other columns are the inputs."
    FormDialog(window, window.session, "Sequences", draft, "Use", run, intro).open()


def _wipe(window: Window) -> None:
    if pad := pad_of(window):
        with window.sim.edit("Wipe pad"):
            Neurons(window.sim, pad.members).set(activation=paper_and_ink(pad.images)[0])
        window.canvas.drawn.emit()


def _add_drawing(window: Window) -> None:
    if not (pad := pad_of(window)):
        return
    pixels, classes = Neurons(window.sim, pad.members).activation.reshape(pad.shape), pad.images.classes
    if not classes:
        raise InvalidValue("", "these pictures have no classes, so a drawing cannot join them")
    question = "What does the drawing show?"
    dialog = QInputDialog(window)
    dialog.setWindowTitle("Add as an Example")
    dialog.setLabelText(question)
    dialog.setComboBoxItems(classes)
    dialog.setComboBoxEditable(True)
    for choices in dialog.findChildren(QComboBox):
        choices.setAccessibleName(question)
    accepted, name = dialog.exec(), dialog.textValue().strip()
    dialog.deleteLater()
    if accepted:
        if not name:
            raise InvalidValue("", "the drawing needs the name of its class")
        take(window, "Add example", partial(training.add_image, image=pixels, label=name), _never_hold_out_last)
        window.session.say(f"Added the drawing as “{name}”. Train again when you have added enough.")


def _never_hold_out_last(sim: Simulation) -> None:
    """A drawing is added in order to be learned."""
    sim.training.seen = sim.training.seen.including(sim.training.samples.keys[-1:])


def _toggle_scoring(window: Window) -> None:
    if window.sim.model[TRAINING].earlier:
        window.sim.training.set(earlier=None)
    else:
        training.keep_scoring(window.sim)
        window.session.say("Now choose other examples, and train. Both sets will be scored.")


def is_idle(window: Window) -> bool:
    return not window.features["training"].controller.busy


def actions() -> list[Action]:
    def source(id_: str, title: str, run: Callable[[Window], object], tip: str, menu: str = "Train/Data") -> Action:
        return Action(id_, title, run, menu, tip=tip, enabled=is_idle)

    return [
        source("use-iris", "Irises", lambda w: take(w, "Choose irises", training.use_iris), "150 flowers of 3 species"),
        source("use-digits", "Digits", partial(_digits, range(10)), "1,797 handwritten digits of 8 × 8 pixels"),
        source("use-low-digits", "Digits 0 to 4", partial(_digits, range(5)), "Half of the handwritten digits"),
        source("use-high-digits", "Digits 5 to 9", partial(_digits, range(5, 10)), "The other half"),
        source(
            "use-grammar",
            "Small Grammar",
            lambda w: take(w, "Choose grammar", partial(training.use_text, text=training.grammar_text())),
            "2,000 sentences, in which only the order of the words shows their classes",
        ),
        source(
            "open-pictures", "Open Pictures…", _open_folder, "A folder with a subfolder for each class", "|Train/Data"
        ),
        source("open-text", "Open Text…", _open_text, "Learn to predict its next word or letter"),
        source("open-sequences", "Open Sequences…", _open_sequences, "A table with a row for each step of each trial"),
        Action(
            "table-as-sequences",
            "Use Table as Sequences…",
            lambda w: _ask_for_trials(w, w.sim.model[TRAINING].dataset()),
            "Train/Data",
            tip="Read the table's rows as the steps of trials",
            enabled=lambda w: w.sim.model[TRAINING].table and is_idle(w),
        ),
        Action("wipe-pad", "Wipe the Pad", _wipe, "|Train/Data", tip="Start another drawing", enabled=pad_of),
        Action(
            "add-drawing",
            "Add Drawing as an Example…",
            _add_drawing,
            "Train/Data",
            tip="Add what is on the pad to the pictures that it learns from",
            enabled=lambda w: is_idle(w) and pad_of(w),
        ),
        Action(
            "keep-scoring",
            "Keep Scoring This Set",
            _toggle_scoring,
            "Train",
            tip="Go on scoring these examples once others replace them, to see what new learning does to old",
            enabled=lambda w: is_idle(w) and (w.sim.model[TRAINING].has_examples or w.sim.model[TRAINING].earlier),
            checked=lambda w: w.sim.model[TRAINING].earlier,
        ),
    ]
