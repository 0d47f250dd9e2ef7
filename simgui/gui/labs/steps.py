"""A lab as the student sees it, one step at a time, in the place of the notes."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import (
    QButtonGroup,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QRadioButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from simgui.gui.drawing import theme
from simgui.gui.labs import pointers
from simgui.gui.shell.formatted import FormattedText
from simgui.gui.shell.waiting import run_exclusively
from simgui.gui.widgets import having, label, tool_button
from simgui.labs.checking import Result, check
from simgui.labs.lab import LAB, WORK, Lab, Step, answer, sign
from simgui.labs.questions import MAX_TEXT, MultipleChoice, Number, Written
from simgui.model.notes import escaped, markdown_of, pictures_of

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window

_LEAST_HEIGHT = 280
_SIGNS = {True: "✓", False: "✗", None: "•"}


class _Option(QWidget):
    """A radio button whose text wraps."""

    def __init__(self) -> None:
        super().__init__()
        self.radio, self.text = QRadioButton(), label(wrap=True)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.radio, alignment=Qt.AlignmentFlag.AlignTop)
        row.addWidget(self.text, 1)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.radio.click()


class StepsView(QWidget):
    """Page 0 is the introduction, and the others are the steps."""

    def __init__(self, window: Window) -> None:
        super().__init__()
        self._window, self._session = window, window.session
        self.page, self._results, self._hinted = 0, dict[str, tuple[Result, int]](), set[str]()
        self.setMinimumHeight(_LEAST_HEIGHT)  # the inspector may not take more
        self.back = tool_button("", "The step before", lambda: self.turn_to(self.page - 1), "")
        self.next = tool_button("", "The next step", lambda: self.turn_to(self.page + 1), "")
        self.pages = having(QComboBox(), accessibleName="Step", minimumContentsLength=8)
        self.pages.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.pages.activated.connect(self.turn_to)
        self.text, self.hint = (having(FormattedText(fitted=True), accessibleName=name) for name in ("Text", "Hint"))
        self.name = having(QLineEdit(), accessibleName="Your name", placeholderText="Your name", maxLength=200)
        self.number = having(QLineEdit(), accessibleName="Your answer", placeholderText="Your answer", maxLength=100)
        self.written = having(QPlainTextEdit(), accessibleName="Your answer", placeholderText="Your answer")
        having(self.written, tabChangesFocus=True, minimumHeight=90, maximumHeight=160)
        self.options, self._group = list[_Option](), QButtonGroup(self)
        self.findings: list[QLabel] = []
        self._unit, self._worth = label(), label(role="muted", wrap=True)
        self.show_me = tool_button("Show Me", "Point at what this step is about", self._point)
        self.give_hint = tool_button("Hint", "Show a hint", self._show_hint)
        self.check = tool_button("Check", "See what passes, and what to look at", self._check, "primary")
        self.go_on = tool_button("Next", "Go to the next step", lambda: self.turn_to(self.page + 1))
        self._lay_out()
        self.name.textEdited.connect(self._sign)
        self.number.textEdited.connect(self._answer)
        self.written.textChanged.connect(lambda: self._answer(self.written.toPlainText()[:MAX_TEXT]))
        self._session.changed.connect(self.refresh)
        self._session.restyled.connect(self.refresh)
        self.refresh()

    @property
    def lab(self) -> Lab:
        return self._session.sim.model[LAB]

    def start_afresh(self) -> None:
        self._results, self._hinted = {}, set()
        self.turn_to(0)

    def turn_to(self, page: int) -> None:
        self.page = page
        self.refresh()
        self._scroll.verticalScrollBar().setValue(0)

    def refresh(self) -> None:
        lab, model = self.lab, self._session.sim.model
        if not lab.steps:
            return
        self.page = page = min(max(self.page, 0), len(lab.steps))
        step, key = (lab.steps[page - 1], lab.key_of(page - 1)) if page else (Step(), "")
        self._list_pages(lab)
        introduction = f"### {_one_line(lab.title)}\n\n" * bool(lab.title) + markdown_of(model)
        self.text.display(step.text if page else introduction, pictures_of(model))
        self.hint.display(f"**Hint:** {step.hint}", pictures_of(model))
        self._show_answer(step, model[WORK].answer_to(key))
        self._show_findings(self._result(page - 1) if page else None)
        _set_text(self.name, model[WORK].name)
        marks = sum(each.marks for each in ([step] if page else lab.steps) if each.is_marked)
        closing = "" if page else " When you have finished, choose File > Save As and hand in that file."
        self._worth.setText((f"{marks:g} mark{'s' * (marks != 1)}." * bool(marks) + closing).strip())
        self.go_on.setText("Next" if page else "Start")
        checkable = step.checks or step.question
        parts = {
            self.name: not page,
            self._worth: self._worth.text(),
            self.hint: step.hint and key in self._hinted,
            self.give_hint: step.hint,
            self.show_me: step.points_at,
            self.check: checkable,
            self.go_on: page < len(lab.steps) and not checkable,
        }
        for widget in sorted(parts, key=lambda each: bool(parts[each])):  # hiding first, or the panel would widen
            widget.setVisible(bool(parts[widget]))

    def _lay_out(self) -> None:
        top, bottom, numbers, content = QHBoxLayout(), QHBoxLayout(), QHBoxLayout(), QWidget()
        self._options, self._findings, column = QVBoxLayout(), QVBoxLayout(), QVBoxLayout(content)
        for widget, stretch in ((self.back, 0), (self.pages, 1), (self.next, 0)):
            top.addWidget(widget, stretch)
        numbers.addWidget(self.number)
        numbers.addWidget(self._unit)
        column.setContentsMargins(10, 2, 10, 2)
        for part in (
            self.text,
            self.name,
            self._options,
            numbers,
            self.written,
            self._worth,
            self.hint,
            self._findings,
        ):
            column.addWidget(part) if isinstance(part, QWidget) else column.addLayout(part)
        column.addStretch()
        self._scroll = having(QScrollArea(), widgetResizable=True)
        self._scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._scroll.setWidget(content)
        bottom.addWidget(self.show_me)
        bottom.addWidget(self.give_hint)
        bottom.addStretch()
        bottom.addWidget(self.check)
        bottom.addWidget(self.go_on)
        top.setContentsMargins(4, 6, 4, 0)
        top.setSpacing(2)
        bottom.setContentsMargins(10, 0, 10, 6)
        whole = QVBoxLayout(self)
        whole.setContentsMargins(0, 0, 0, 0)
        whole.addLayout(top)
        whole.addWidget(self._scroll, 1)
        whole.addLayout(bottom)

    def _list_pages(self, lab: Lab) -> None:
        results = map(self._result, range(len(lab.steps)))
        signs = [f"{_SIGNS[result.passed]} " if result else "" for result in results]
        titles = ["Introduction", *(sign + lab.heading(place) for place, sign in enumerate(signs))]
        if titles != [self.pages.itemText(index) for index in range(self.pages.count())]:
            self.pages.clear()
            self.pages.addItems(titles)
        self.pages.setCurrentIndex(self.page)
        for widget, side, enabled in ((self.back, "left", self.page), (self.next, "right", self.page < len(signs))):
            widget.setIcon(theme.icon(f"chevron-{side}"))
            widget.setEnabled(bool(enabled))

    def _show_answer(self, step: Step, text: str) -> None:
        question = step.question
        listed = question.listed if isinstance(question, MultipleChoice) else []
        while len(self.options) < len(listed):
            self.options.append(option := _Option())
            self._options.addWidget(option)
            self._group.addButton(option.radio)
            option.radio.clicked.connect(partial(self._choose, len(self.options)))
        self._group.setExclusive(False)  # or none could be unchosen
        for number, option in enumerate(self.options, 1):
            option.setVisible(number <= len(listed))
            option.text.setText(listed[number - 1] if number <= len(listed) else "")
            option.radio.setAccessibleName(option.text.text())
            option.radio.setChecked(text == str(number))
        self._group.setExclusive(True)
        self._unit.setText(question.unit if isinstance(question, Number) else "")
        self._unit.setVisible(bool(self._unit.text()))
        self.number.setVisible(isinstance(question, Number))
        self.written.setVisible(isinstance(question, Written))
        _set_text(self.number, text)
        if text != self.written.toPlainText():
            with QSignalBlocker(self.written):
                self.written.setPlainText(text)

    def _show_findings(self, result: Result | None) -> None:
        lines = [(each.passed, f"{_SIGNS[each.passed]} {each}") for each in result.verdicts] if result else []
        if result and self._results[self.lab.key_of(self.page - 1)][1] != self._session.sim.history.position:
            lines = [(None, text) for _, text in [*lines, (None, "That was before your last change.")]]
        while len(self.findings) < len(lines):
            self.findings.append(label(wrap=True))
            self._findings.addWidget(self.findings[-1])
        colours = theme.colours()
        inks = {True: theme.mix(colours.dot, colours.text, 0.3), False: colours.warning, None: colours.muted}
        for place, finding in enumerate(self.findings):
            passed, text = lines[place] if place < len(lines) else (None, "")
            finding.setText(text)
            finding.setVisible(bool(text))
            if (style := f"color: {inks[passed].name()};") != finding.styleSheet():
                finding.setStyleSheet(style)

    def _result(self, place: int) -> Result | None:
        result, _ = self._results.get(self.lab.key_of(place), (None, 0))
        return result if result and result.step == self.lab.steps[place] else None

    def _sign(self, name: str) -> None:
        with self._session.sim.edit("Change name", self.name):
            sign(self._session.sim, name)

    def _choose(self, number: int, _checked: bool = True) -> None:
        answer(self._session.sim, self.page, number)

    def _answer(self, text: str) -> None:
        with self._session.sim.edit("Answer", (self, self.page)):
            answer(self._session.sim, self.page, text)

    def _point(self) -> None:
        with self._session.reporting():
            pointers.point(self._window, self.lab.steps[self.page - 1].points_at)

    def _show_hint(self) -> None:
        self._hinted.add(self.lab.key_of(self.page - 1))
        self._reveal_end()

    def _check(self) -> None:
        sim, page = self._session.sim, self.page
        self._window.inspector.finish_typing()
        with self._session.reporting():
            result = run_exclusively(self._window, "Checking…", lambda: check(sim, page))
            self._results[self.lab.key_of(page - 1)] = result, sim.history.position
            self._reveal_end()

    def _reveal_end(self) -> None:
        self.refresh()
        bar = self._scroll.verticalScrollBar()
        QTimer.singleShot(30, self, lambda: bar.setValue(bar.maximum()))  # once it has been laid out


def _set_text(field: QLineEdit, text: str) -> None:
    if field.text() != text:
        field.setText(text)


def _one_line(text: str) -> str:
    return escaped(" ".join(text.split()))
