"""What counts as fitness: one measure, or a formula of measures."""

import re

import numpy as np

from simgui import expressions, measures
from simgui.errors import InvalidValue
from simgui.experiments.evolution.settings import PATH, is_formula
from simgui.model.columns import Floats
from simgui.simulation import Simulation


def usual_fitness(sim: Simulation, creature: str = "") -> str:
    """The measure that suits the network best, or the best that is taken of this creature. Empty if none does."""
    offered = measures.offered(sim)
    return next((text for text in offered if creature and measures.parse(text)[1] == creature), "".join(offered[:1]))


def with_term(fitness: str, sign: str, measure: str) -> str:
    """The formula that adds a measure to a fitness, or with the `sign` "-" subtracts it."""

    def term(text: str) -> str:
        return text if re.fullmatch(rf"[\w-]+(:{PATH})?", text) else f"{{{text}}}"

    if not is_formula(fitness):
        fitness = "-" * (Fitness(fitness).sign < 0) + term(fitness)
    return f"{fitness} {sign} {term(measure)}"


class Fitness:
    """Such as `eaten`, `distance:gouda` or `eaten:cat - 0.1 * {mean:left eye}`.

    A formula is made as high as possible. So is a measure alone, unless it is an error or a distance.
    """

    def __init__(self, text: str) -> None:
        self.text, self.measures = text.strip(), list[str]()
        try:
            if is_formula(self.text):
                kinds = "|".join(map(re.escape, sorted(measures.Measure.kinds, key=len, reverse=True)))
                terms = rf"\{{([^{{}}]*)\}}|\b((?:{kinds})\b(?::{PATH})?)"
                self._formula = re.sub(
                    terms, lambda found: self._name(found[1] or found[2] or ""), self.text, flags=re.I
                )
                self.sign, self.title = 1.0, "Fitness"
                self._check_formula()
            else:
                self._formula, self.title = self._name(self.text), measures.title_of(self.text)
                self.sign = -1.0 if measures.parse(self.text)[0].lower_is_better else 1.0
        except InvalidValue as error:
            raise error.within("fitness") from None
        self.worst = -self.sign * np.inf

    def of(self, values: Floats) -> Floats:
        """For each row of measured values. A run that failed gets the worst there is."""
        found = expressions.evaluate(self._formula, **{f"m{k}": values[:, [k]] for k in range(values.shape[1])})[:, 0]
        return np.where(np.isfinite(found) & np.isfinite(values).all(axis=1), found, self.worst)

    def _name(self, measure: str) -> str:
        measures.parse(measure := measure.strip())
        if measure not in self.measures:
            self.measures.append(measure)
        return f"m{self.measures.index(measure)}"

    def _check_formula(self) -> None:
        known = {*expressions.FUNCTIONS, "pi", "e", "and", "or", "not", "if", "else"}
        known |= {f"m{k}" for k in range(len(self.measures))}
        for word in re.findall(r"\b[a-z_]\w*", self._formula.lower()):
            if word not in known:
                measures.parse(word)
        if not self.measures:
            raise InvalidValue("", "should hold a measure, such as reward or eaten")
        if expressions.evaluate(self._formula, **dict.fromkeys(known, np.ones((1, 1)))).shape[1] > 1:
            raise InvalidValue("", "should give one number; put a measure that has a comma in braces")
