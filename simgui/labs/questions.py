"""The kinds of question that a step can ask. A student's answer is always text."""

import math
from typing import Self

from simgui.formats.numerals import readings
from simgui.spec import Choice, param, trait

MAX_TEXT, MAX_OPTIONS = 20_000, 20


class Question(Choice):
    """A field with the trait `secret` is left out of the student's copy."""

    @property
    def has_key(self) -> bool:
        """Whether it holds a right answer, so that it can be marked without a person."""
        return False

    def is_right(self, answer: str) -> bool:
        return False

    def spelt_out(self, answer: str) -> str | float:
        """The answer as a spreadsheet should hold it."""
        return answer

    def without_secrets(self) -> Self:
        fields = type(self).model_fields
        return type(self)(**{name: value for name, value in self if not trait(fields[name], "secret")})


class MultipleChoice(Question, title="Choice"):
    """The student picks one of several options. The answer is its number, from 1."""

    kind = "choice"
    options: str = param("Yes\nNo", "One on each line.", multiline=True, max_length=MAX_TEXT)
    right: int | None = param(None, "The number of the right option, from 1.", ge=1, secret=True, internal=True)

    @property
    def listed(self) -> list[str]:
        return [line.strip() for line in self.options.splitlines() if line.strip()][:MAX_OPTIONS]

    @property
    def has_key(self) -> bool:
        return self.right is not None and self.right <= len(self.listed)

    def is_right(self, answer: str) -> bool:
        return answer == str(self.right)

    def spelt_out(self, answer: str) -> str:
        return {str(number): option for number, option in enumerate(self.listed, 1)}.get(answer, answer)


class Number(Question):
    """The student types a number."""

    kind = "number"
    unit: str = param("", "Shown after the field, such as Hz.", max_length=40)
    right: float | None = param(None, "Students do not see it.", title="Right answer", secret=True, none="not set")
    tolerance: float = param(0.0, "How far off an answer may be, either way.", ge=0, secret=True)

    @property
    def has_key(self) -> bool:
        return self.right is not None

    def values(self, answer: str) -> list[float]:
        """What the text may mean: 0,5 is a half, and 1,500 is either of two numbers. Its unit may follow."""
        return list(readings(answer.strip().lower().removesuffix(self.unit.lower())).values())

    def spelt_out(self, answer: str) -> str | float:
        values = set(filter(math.isfinite, self.values(answer)))
        return values.pop() if len(values) == 1 else answer

    def is_right(self, answer: str) -> bool:
        right = self.right
        if right is None:
            return False
        return any(abs(value - right) <= self.tolerance + 1e-9 * abs(right) for value in self.values(answer))


class Written(Question, title="Free text"):
    """The student writes an answer, which the spreadsheet holds for you to mark."""

    kind = "text"
