"""Random values for any declared field, so that a new rule or setting is tried without a word here."""

import math
import random
from typing import Literal, get_args, get_origin

from simgui.errors import SimguiError
from simgui.rules.catalogue import LIBRARY, library
from simgui.rules.typed import TypedModel
from simgui.spec import Choice, is_optional, nested_spec, trait

FORMULAS = ["{0}", "{0}**2", "sin(9*{0})", "{0}[0]*{0}[1]", "{0}, 1", "1/{0}", "sqrt({0})", "{0} > 0", "2{0}", ""]
WORDS = ["a", "b", "cat", "creature", "gouda", "n1", "activation", "voltage", "x", 'é "b"\n\\', "a->b", "a[0]", ""]
NUMBERS = [0, 1, -1, 0.5, 2, 0.002, 0.01, 30]
EXTREMES = [1e-300, 1e-9, 1e3, 1e6, -1e6, 1e30, 1e308, -1e308, math.inf, math.nan]
HOSTED = ["CartPole-v1", "FrozenLake-v1", "Pendulum-v1", "Blackjack-v1"]
WRONG = [None, "word", [], [1, 2], {}, {"kind": "?"}, -1, 10**30, True]


class Whims(random.Random):
    def chance(self, share):
        return self.random() < share

    def value(self, schema, name):
        """Mostly one that people might give, sometimes an extreme one, and now and then nonsense."""
        field = schema.field(name)
        if self.chance(0.03):
            return self.choice(WRONG)
        if is_optional(field) and self.chance(0.3):
            return None
        if inner := nested_spec(field):
            if not getattr(inner, "kinds", True):
                return None
            return [self.spec(inner)] if get_origin(field.annotation) is tuple else self.spec(inner)
        return self._plain(field, get_args(field.annotation)[0] if is_optional(field) else field.annotation)

    def settings(self, schema, most=2):
        names = [name for name, field in schema.model_fields.items() if name == "also" or not trait(field, "internal")]
        chosen = self.sample(names, min(self.randint(1, most), len(names))) if most else []
        return {name: self.value(schema, name) for name in chosen}

    def spec(self, family, suits=lambda kind: True):
        """A valid declaration of this class or, if it founds a family, of any kind that suits."""
        founds = issubclass(family, Choice) and not family.kind
        kind = self.choice([kind for kind in family.kinds.values() if suits(kind)]) if founds else family
        try:
            if issubclass(kind, TypedModel) and self.chance(0.9):
                return self.typed(kind)
            if getattr(kind, "kind", "") == "gymnasium" and self.chance(0.9):
                return kind(self.choice(HOSTED))
            return kind(**self.settings(kind, self.choice([0, 1, 3])))
        except SimguiError:
            return self.spec(family, suits)

    def typed(self, kind):
        """From the library, perhaps with another method or constant."""
        model = library(self.choice([name for name, entry in LIBRARY.items() if entry.family is kind]))
        changes = {"method": self.value(kind, "method")} if self.chance(0.3) else {}
        if model.constants and self.chance(0.3):
            name, value = self.choice(list(model.constant_values().items()))
            changes[f"constants.{name}"] = self.choice([0, -value, 2 * value, "1*ms", 1e300])
        return model.replace(**changes)

    def _plain(self, field, kind):
        if get_origin(kind) is Literal:
            return self.choice(get_args(kind))
        if kind is bool:
            return self.chance(0.5)
        if kind is str:
            variable = trait(field, "expression")
            return self.choice(FORMULAS).format(variable) if variable else self.choice(WORDS)
        if kind is int:
            return self.choice([0, 1, 1, 2, 2, 3, 5, 12, 2**31])
        if kind is not float:
            return self.choice([[], [0], [1], [1, 0], [0.5, -1, 2], [[1]], [[1, 0], [0.5, 1]], [[1], [-1]], [1e308]])
        if self.chance(0.1):
            return self.choice(EXTREMES + [edge for name in ("ge", "le") if (edge := trait(field, name)) is not None])
        usual = field.default if isinstance(field.default, float) else 0
        return usual * self.uniform(0.3, 2) if usual and self.chance(0.6) else self.choice(NUMBERS)
