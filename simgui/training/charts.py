"""Training, its results and single trials as charts."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from simgui.model.columns import Floats
from simgui.rules.activations import Array
from simgui.rules.trials import Moment, Task
from simgui.simulation.charts import Axis, Chart, Dots, Image, Line, Span
from simgui.training_data.scores import MAX_FITTED, Evaluation

type Points = Floats | Sequence[Sequence[float]]
"""Rows of step, loss and accuracy."""

_STEP = Axis("Step", whole=True)
_SHARE = (-0.03, 1.03)


def loss_chart(points: Points, earlier: Points = (), checks: Sequence[Points] = ((), ())) -> Chart:
    """Of this run, the last, and the `checks` on validation examples and a kept set."""
    return Chart(_curves(points, earlier, checks, 1), _STEP, Axis("Loss"), hint="Press Train to watch the loss fall.")


def accuracy_chart(
    points: Points, earlier: Points = (), ideal: float | None = None, checks: Sequence[Points] = ((), ())
) -> Chart:
    series = _curves(points, earlier, checks, 2)
    if series and ideal is not None:
        series.append(Line(series[-1].x[[0, -1]], [ideal, ideal], "ideal observer", dashed=True, colour=2))
    hint = "The targets are amounts, so only the loss counts." if len(points) else "Accuracy is per trial or row."
    return Chart(series, _STEP, Axis("Accuracy", limits=_SHARE), hint=hint)


def response_chart(score: Evaluation | None) -> Chart:
    """A task's psychometric curve, or a table's outputs against its targets."""
    if score is None:
        return Chart(hint="Press Train or Test to score the network.")
    if curve := score.psychometric:
        series = [
            Line(curve.evidence, curve.network, "network", marked=True),
            Line(curve.evidence, curve.ideal, "ideal observer", dashed=True, colour=2),
        ]
        return Chart(series, Axis(curve.title), Axis(f"Answers '{curve.answer}'", limits=_SHARE))
    targets, outputs = (each.ravel()[:MAX_FITTED] for each in score.fit)
    ends = [targets.min(), targets.max()]
    points = Line(ends, ends, "perfect", faint=True), Dots(targets, outputs, "rows", colour=0)
    return Chart(points, Axis("Target"), Axis("Output"), caption=f"RMS error {score.error:.3g}")


def confusion_chart(score: Evaluation | None) -> Chart:
    if score is None or score.confusion is None:
        return Chart(hint="Which answers it confuses shows here, where the targets are classes.")
    axes = Axis("Network's answer", ticks=score.answers), Axis("Correct answer", ticks=score.answers, inverted=True)
    return Chart([Image(score.confusion, "Trials" if score.ideal is not None else "Rows", numbered=True)], *axes)


def trial_charts(task: Task, now: Moment, outputs: Array | None = None) -> tuple[Chart, Chart]:
    """The inputs, and the right answer beside the network's. What has not been played yet is faint."""
    trial = now.trial
    times, periods = (np.arange(trial.lengths[0]) + 0.5) * task.step, trial.periods[:, 0]
    spans = [
        Span(
            np.sum(periods < index) * task.step,
            np.sum(periods <= index) * task.step,
            name,
            colour=None if index % 2 else 0,
        )
        for index, name in enumerate(task.periods())
        if index in periods
    ]
    time = Axis("Time in the trial (s)", limits=(0, len(times) * task.step))

    order = [*sorted(task.answers[1:]), task.answers[0]]  # as in the gauge's legend, so that the colours agree

    def lines(values: Array, names: Sequence[str], colours: list[int]) -> list[Line]:
        played = np.where(np.arange(len(times))[:, None] < now.done, values, np.nan)
        ahead = [
            Line(times, values[:, i], f"{name}, whole", faint=True, colour=colours[i], listed=False)
            for i, name in enumerate(names)
        ]
        return ahead + [Line(times, played[:, i], name, colour=colours[i]) for i, name in enumerate(names)]

    right = [
        Dots(times[steps], np.full(steps.sum(), 1.1), f"{name} is right", colour=order.index(name), listed=False)
        for i, name in enumerate(task.answers)
        if (steps := trial.labels[:, 0] == i).any()
    ]
    low, high = min(float(trial.inputs.min()), 0), max(float(trial.inputs.max()), 1)
    answers = [] if outputs is None else lines(outputs, task.answers, list(map(order.index, task.answers)))
    return (
        Chart(
            [*spans, *lines(trial.inputs[:, 0], task.channels, np.roll(range(len(task.channels)), 1).tolist())],
            time,
            Axis("Input", limits=(low - 0.05, high + 0.25 * (high - low))),
        ),
        Chart(
            [*spans, *answers, *right], time, Axis("Answer", limits=(-0.05, 1.35)), caption="Dots: the correct answer"
        ),
    )


def _curves(points: Points, earlier: Points, checks: Sequence[Points], column: int) -> list[Line]:
    runs: list[tuple[Points, str, dict[str, Any]]] = [
        (earlier, "last run", {"faint": True}),
        (points, "training", {"colour": 0}),
        (checks[0], "validation", {"colour": 1, "dashed": True}),
        (checks[1], "earlier set", {"colour": 3, "marked": True}),
    ]
    rows = [(np.array(each).reshape(-1, 3), name, style) for each, name, style in runs]
    return [
        Line(each[:, 0], each[:, column], name, **style)
        for each, name, style in rows
        if np.isfinite(each[:, column]).any()
    ]
