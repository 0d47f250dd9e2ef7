"""The pages that show trials, pictures and a text, each with what the network makes of them."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QModelIndex, QSize, Qt
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QLineEdit, QListView, QPlainTextEdit, QVBoxLayout

from simgui import training
from simgui.errors import SimguiError
from simgui.gui.cells import Cells
from simgui.gui.forms.editors import capitalised
from simgui.gui.forms.numbers import short_text
from simgui.gui.plots.view import ChartView
from simgui.gui.shell.waiting import long_edit
from simgui.gui.training.answers import Answers, BackgroundQuery, amounts_text, table_of
from simgui.gui.training.controller import TrainingController
from simgui.gui.training.pages import Page, row_of
from simgui.gui.training.sources import take
from simgui.gui.widgets import action_button, having, label
from simgui.simulation.charts import Axis, Bars, Chart, Dots, Line, Points
from simgui.training.sample_data import SequenceData
from simgui.training_data.parts import TRAINING
from simgui.training_data.samples import Images, Samples, Sequences, Text

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window

_THUMBNAIL = 40
_MOST_DRAWN, _MOST_INPUTS_LISTED, _CONTINUATIONS = 4, 50, 6
_MOST_DOTS = 40
_MOST_EDITED = 200_000
"""A longer text would make its editor slow, so only its start is shown."""


class _SamplePage[Kind: Samples](Page):
    """A row of buttons, the examples, and a line that describes them."""

    kind: type[Kind]
    actions_: tuple[str, ...]
    empty: str

    def __init__(self, window: Window, controller: TrainingController) -> None:
        super().__init__(window, controller)
        self._window, self.body = window, QHBoxLayout()
        self.tools = row_of(*(action_button(window.registry[id_]) for id_ in self.actions_))
        self.caption = label(role="muted", wrap=True)
        self.column.addLayout(self.tools)
        self.column.addLayout(self.body, 1)
        self.column.addWidget(self.caption)

    @property
    def samples(self) -> Kind | None:
        samples = self.session.sim.model[TRAINING].samples
        return samples if isinstance(samples, self.kind) else None

    def describe(self) -> None:
        self.caption.setText(f"{self.samples} {self.samples.credit}".strip() if self.samples else self.empty)


class _AnsweredPage[Kind: Samples](_SamplePage[Kind]):
    def __init__(self, window: Window, controller: TrainingController) -> None:
        super().__init__(window, controller)
        self.cells, self._query = (
            Cells(self),
            BackgroundQuery[Answers | None](self, self.session, self.catch_up_if_shown),
        )
        self.answers: Answers | None = None

    def catch_up(self) -> None:
        found = self._query.answer(Answers.of) if self.samples else None
        self.answers = found if isinstance(found, Answers) else None
        if self.is_new(self.samples, self.answers):
            self.describe()
            self.fill(self.samples, self.answers)

    def fill(self, samples: Kind | None, answers: Answers | None) -> None:
        raise NotImplementedError


class PicturesPage(_AnsweredPage[Images]):
    kind, actions_ = Images, ("open-pictures", "use-digits")
    empty = "Open a folder that has a subfolder of pictures for each class, or take the handwritten digits."

    def __init__(self, window: Window, controller: TrainingController) -> None:
        super().__init__(window, controller)
        self.view = having(QListView(), accessibleName="Pictures", uniformItemSizes=True)
        self.view.setViewMode(QListView.ViewMode.IconMode)
        self.view.setMovement(QListView.Movement.Static)
        self.view.setResizeMode(QListView.ResizeMode.Adjust)
        self.view.setLayoutMode(QListView.LayoutMode.Batched)
        self.view.setModel(self.cells)
        self.view.clicked.connect(self._show)
        self.view.activated.connect(self._show)
        self.body.addWidget(self.view)
        self.tools.addWidget(label("Target → output. Click one to show it.", "muted"))

    def fill(self, images: Images | None, answers: Answers | None) -> None:
        if images is None:
            return self.cells.clear()

        def words(row: int, _column: int) -> str:
            target = images.classes[images.labels[row]] if images.classes else ""
            return f"{target} → {answers.output(row)}" if answers and answers.data.classifies else target

        longest = max(images.classes, key=len, default="")
        width = self.fontMetrics().horizontalAdvance(f"{longest} → {longest} ✓") + 14
        size = QSize(min(max(width, _THUMBNAIL + 8), 160), _THUMBNAIL + self.fontMetrics().height() + 8)
        self.cells.extras = {
            Qt.ItemDataRole.DecorationRole: partial(_thumbnail, images),
            Qt.ItemDataRole.SizeHintRole: lambda row: size,
            Qt.ItemDataRole.ToolTipRole: lambda row: (
                f"Picture {row + 1:,}" + (f": {answers.uses[row]}" if answers else "")
            ),
        }
        self.view.setGridSize(size)
        return self.cells.show(len(images.pixels), [""], words)

    def _show(self, index: QModelIndex) -> None:
        with self.session.reporting():
            training.show_row(self.session.sim, index.row())
            self._window.canvas.drawn.emit()


def _thumbnail(images: Images, row: int) -> QPixmap:
    pixels = np.clip(images.pixels[row] / images.brightest, 0, 1)
    colours = pixels if pixels.shape[2] == 3 else pixels.mean(axis=2, keepdims=True).repeat(3, axis=2)
    data = np.ascontiguousarray(colours * 255, np.uint8)
    image = QImage(data.data, data.shape[1], len(data), data.strides[0], QImage.Format.Format_RGB888)
    return QPixmap.fromImage(image.scaled(_THUMBNAIL, _THUMBNAIL, Qt.AspectRatioMode.KeepAspectRatio).copy())


class SequencesPage(_AnsweredPage[Sequences]):
    kind, actions_ = Sequences, ("open-sequences",)
    empty = "Open a table that has a row for each step, and a column that names the trial."

    def __init__(self, window: Window, controller: TrainingController) -> None:
        super().__init__(window, controller)
        self._trials: Sequences | None = None
        self.view, self.chart = table_of(self.cells, "Steps"), ChartView(self.session)
        self.view.selectionModel().currentRowChanged.connect(self._draw)
        self.play = self.add_button(
            "Play Trial on Canvas", "Reset, and run through the current row's trial", self._play
        )
        self.tools.insertWidget(len(self.actions_), self.play)
        self.body.addWidget(self.view, 1)
        self.body.addWidget(self.chart, 1)

    def fill(self, trials: Sequences | None, answers: Answers | None) -> None:
        self._trials = trials
        self.play.setEnabled(answers is not None)
        if trials is None:
            self.cells.clear()
        else:
            headings = ["Trial", "Target", "Output", "Used for", *trials.input_names[:_MOST_INPUTS_LISTED]]
            self.cells.show(len(trials.inputs), headings, partial(_step_cell, trials, answers))
        self._draw()

    def _trial(self) -> int:
        return _trial_of(self._trials, max(self.view.currentIndex().row(), 0)) if self._trials else 0

    def _draw(self) -> None:
        self.chart.show_chart(_trial_chart(self._trials, self._trial(), self.answers) if self._trials else Chart())

    def _play(self) -> None:
        sim, number = self.session.sim, self._trial()
        self._window.player.stop()
        long_edit(self, sim, "Play trial", lambda: training.play_trial(sim, number))
        self.session.advanced.emit()


def _trial_of(trials: Sequences, row: int) -> int:
    return int(np.searchsorted(trials.starts, row, side="right")) - 1


def _step_cell(trials: Sequences, answers: Answers | None, row: int, column: int) -> str:
    targets, trial = trials.targets[row], _trial_of(trials, row)
    match column:
        case 0:
            return f"{trial + 1:,}"
        case 1 if np.isnan(targets).all():
            return ""
        case 1:
            return trials.classes[int(targets[0])] if trials.classes else amounts_text(targets)
        case 2:
            return answers.output(row, scored=not np.isnan(targets).any()) if answers else ""
        case 3:
            return answers.uses[trial] if answers else ""
    return short_text(float(trials.inputs[row, column - 4]))


def _trial_chart(trials: Sequences, number: int, answers: Answers | None) -> Chart:
    """The axis fits what is scored, since other outputs may be of any size."""
    steps = 1 + np.arange(trials.lengths[number])
    rows = trials.starts[number] + steps - 1
    targets, names, use, limits = trials.targets[rows], list(trials.output_names), "", None
    if answers and isinstance(data := answers.data, SequenceData):
        known = data.known[rows].reshape(len(rows), -1)
        targets, names, use = np.where(known, data.targets[rows], np.nan), data.output_names, answers.uses[number]
        if np.ptp(shown := np.append(answers.outputs[rows][known.any(axis=1)], _range_of(data))):
            limits = shown.min() - 0.1 * np.ptp(shown), shown.max() + 0.1 * np.ptp(shown)
    mark = Dots if np.isfinite(targets[:, 0]).sum() <= _MOST_DOTS else partial(Line, dashed=True)
    series: list[Points] = []
    for place, name in enumerate(names[:_MOST_DRAWN]):
        alone = len(names) == 1
        if answers:
            series.append(Line(steps, answers.outputs[rows, place], "output" if alone else name, colour=place + alone))
        series.append(
            mark(steps, targets[:, place], "target" if alone else f"{name}, target", colour=place, listed=alone)
        )
    return Chart(series, Axis(f"Step of trial {number + 1:,}" + (use and f" ({use})"), whole=True), Axis(limits=limits))


def _range_of(data: SequenceData) -> tuple[float, float]:
    scored = data.targets[data.known]
    return float(scored.min()), float(scored.max())


class TextPage(_SamplePage[Text]):
    kind, actions_ = Text, ("open-text", "use-grammar")
    empty = "Type or paste a text and press Use Text, or open one."

    def __init__(self, window: Window, controller: TrainingController) -> None:
        super().__init__(window, controller)
        self._query = BackgroundQuery[list[tuple[str, float]]](self, self.session, self.catch_up_if_shown)
        self._text: Text | None = None
        self.editor = having(QPlainTextEdit(), accessibleName="Text", tabChangesFocus=True, minimumHeight=50)
        self.editor.setPlaceholderText("The text to learn from")
        self.by = having(QComboBox(), accessibleName="Tokens", toolTip="What the network predicts, one at a time")
        for by in ("word", "letter"):
            self.by.addItem(f"By {by}", by)
        self.by.activated.connect(self._change_tokens)
        self.use = self.add_button("Use Text", "Learn from the text as it is typed here", self._use)
        self.use.setEnabled(False)
        self.editor.modificationChanged.connect(self.use.setEnabled)
        self.start = having(QLineEdit(), accessibleName="Start of a sentence", maxLength=1000, clearButtonEnabled=True)
        self.start.setPlaceholderText("Type a start to see what may follow")
        self.start.textChanged.connect(self.catch_up_if_shown)
        self.chart = ChartView(self.session)
        left, right = QVBoxLayout(), QVBoxLayout()
        left.addWidget(self.editor, 1)
        left.addLayout(row_of(self.use, self.by))
        right.addWidget(self.start)
        right.addWidget(self.chart, 1)
        self.body.addLayout(left, 2)
        self.body.addLayout(right, 3)
        self.session.replaced.connect(self._show_text)

    def catch_up(self) -> None:
        if self.samples is not self._text:
            self._show_text()
        self.describe()
        start = self.start.text()
        ask = partial(training.continuations, start=start, count=_CONTINUATIONS)
        found = self._query.answer(ask, start) if self._text else []
        if found is not None and self.is_new(found):
            self.chart.show_chart(_continuation_chart(found))

    def _show_text(self) -> None:
        self._text = text = self.samples
        self.editor.setPlainText(text.text[:_MOST_EDITED] if text else "")
        self.editor.setReadOnly(text is not None and len(text.text) > _MOST_EDITED)
        self.editor.document().setModified(False)
        self.use.setEnabled(False)
        if text:
            self.by.setCurrentIndex(self.by.findData(text.by))

    def _change_tokens(self) -> None:
        if self._text and self._text.by != self.by.currentData():
            with self.session.reporting():
                self._use()

    def _use(self) -> None:
        old = self._text
        text = old.text if old and not self.editor.document().isModified() else self.editor.toPlainText()
        new = Text(text, self.by.currentData(), old.most if old else Text.most)
        take(self._window, "Change text", lambda sim: sim.training.set(samples=new))


def _continuation_chart(found: list[tuple[str, float]] | SimguiError) -> Chart:
    if isinstance(found, SimguiError):
        return Chart(hint=f"{capitalised(str(found))}.")
    names = [{".": "(end)", " ": "(space)"}.get(token, token) for token, _ in found]
    bars = Bars(range(len(found)), [chance for _, chance in found], "probability", listed=False)
    return Chart(
        [bars], Axis(ticks=names), Axis("Probability", includes=(0,)), hint="The likely continuations show here."
    )
