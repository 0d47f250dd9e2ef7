"""What an evolution varies, and what counts as its fitness."""

import re
from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QHBoxLayout, QMenu

from simgui.editing.handles import Settings
from simgui.errors import SimguiError
from simgui.experiments.evolution import settings_of
from simgui.experiments.evolution.fitness import Fitness, usual_fitness, with_term
from simgui.experiments.evolution.genes import each_its_own, genes_of
from simgui.experiments.evolution.settings import MAX_VARIED, is_formula
from simgui.experiments.plans import Parameter
from simgui.gui.forms.editors import MIXED, TextField, capitalised
from simgui.gui.shell.session import Session
from simgui.gui.sweeps.vary import VaryList, list_measures, menu_button, submenu
from simgui.gui.widgets import having, label, set_role

_FITNESS_HELP = "A measure, or a formula of measures such as: eaten - 0.01 * distance:cat"


class Design(VaryList):
    most, hint = MAX_VARIED, "All weights and biases vary, unless you choose."
    values_help, no_values = "A range such as 0 to 1, or nothing for any value", "any value"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.measure = menu_button("Measure…", "Choose what counts as fitness", self._list_measures)
        self.fitness = having(TextField(self._retype_fitness), accessibleName="Fitness", toolTip=_FITNESS_HELP)
        self.aim = label(wrap=True)
        row = QHBoxLayout()
        row.addWidget(self.measure)
        row.addWidget(self.fitness, 1)
        self.column.addSpacing(4)
        self.column.addLayout(row)
        self.column.addWidget(self.aim)
        self.column.addStretch()

    @property
    def settings(self) -> Settings:
        return settings_of(self.session.sim)

    def check(self, parameter: Parameter) -> None:
        genes_of(self.session.sim, [parameter])

    def suited(self, parameter: Parameter) -> Parameter | None:
        try:
            free = each_its_own(self.session.sim, parameter.path)
        except SimguiError:
            return None
        return parameter.replace(values="" if free else re.sub(r" in \d+$", "", parameter.values))

    def refresh(self) -> None:
        super().refresh()
        self.measure.setIcon(self.vary.icon())
        own = self.settings.fitness
        self.fitness.blank = "" if own else usual_fitness(self.session.sim, self.settings.creature)
        self.fitness.display(own)
        if not self.fitness.isModified():
            self._explain(self._text)

    @property
    def _text(self) -> str:
        return self.settings.fitness or self.fitness.blank

    def _explain(self, text: str) -> bool:
        """Say what this fitness asks for, or what is wrong with it. Returns whether it will do."""
        words, role = "Choose what counts as fitness.", "muted"
        try:
            if text.strip() and (fitness := Fitness(text)):
                subject = "This formula" if is_formula(text) else fitness.title
                words = f"{subject} is made as {'high' if fitness.sign > 0 else 'low'} as possible."
        except SimguiError as error:
            words, role = capitalised(getattr(error, "reason", str(error))), "error"
        self.aim.setText(words)
        set_role(self.aim, role)
        return role != "error"

    def _retype_fitness(self, typed: Callable[[], str]) -> bool:
        if (text := typed()) is not MIXED:
            if not self._explain(text):
                return False
            self.settings.set(fitness=text.strip())
        self.refresh()
        return True

    def _list_measures(self, menu: QMenu) -> None:
        list_measures(self.session, menu, self._choose)
        if self._text and self._explain(self._text):
            menu.addSeparator()
            for title, sign in (("Add", "+"), ("Subtract", "-")):
                list_measures(self.session, submenu(menu, title), partial(self._join, sign))

    def _choose(self, fitness: str) -> None:
        self.fitness.setModified(False)
        with self.session.reporting():
            self.settings.set(fitness=fitness)

    def _join(self, sign: str, measure: str) -> None:
        self._choose(with_term(self._text, sign, measure))
