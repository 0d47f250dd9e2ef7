"""The learning curve."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from simgui.editing.episode import Episodes
from simgui.editing.handles import Rows
from simgui.editing.recording import Recording
from simgui.gauge.geometry import spread
from simgui.model.columns import Floats
from simgui.plots.entries import PlotKind
from simgui.plots.kinds import share_caption
from simgui.simulation.charts import Axis, Chart, Line
from simgui.spec import param

_MOST_POINTS = 2000
_FEW = 100


def trailing_means(values: Floats, count: int) -> Floats:
    """For each value, the mean of the last `count` up to it, or of all so far."""
    sums, ends = np.concatenate(([0.0], values.cumsum())), np.arange(1, len(values) + 1)
    return (sums[ends] - sums[np.maximum(ends - count, 0)]) / np.minimum(ends, count)


def _without_outliers(values: Floats, means: Floats) -> tuple[float, float] | None:
    """Limits for the axis, if a few dreadful episodes would otherwise flatten all the rest."""
    if len(values) < _FEW:
        return None
    low, high = np.percentile(values, (5, 95))
    low, high = min(low, means[-_FEW // 2 :].min()), max(high, means[-_FEW // 2 :].max())
    margin = 0.3 * (high - low)
    if not 0 < 5 * (high - low) < np.ptp(values):
        return None
    return max(low - margin, values.min() - margin / 4), min(high + margin, values.max() + margin / 4)


class LearningCurve(PlotKind, title="Learning Curve"):
    """What each episode has earned, or how long it has lasted."""

    kind, icon, several, offered = "learning-curve", "trending-up", False, True
    shows: Literal["reward", "moves"] = param("reward", "All the reward of an episode, or the number of its moves.")
    mean_of: int = param(20, "The bold line is the mean of so many.", unit="episodes", ge=1, le=10**6)
    last: int = param(10_000, "Only so many of the latest are shown.", unit="episodes", ge=2, le=10**6, advanced=True)

    @classmethod
    def suits(cls, thing: Rows) -> bool:
        return isinstance(thing, Episodes) and thing.sim.environment.episodic

    def chart(self, things: Sequence[Rows], recordings: Sequence[Recording]) -> Chart:
        episodes = things[0].sim.episode_log.episodes[-(self.last + self.mean_of) :]
        numbers, values = episodes["number"], episodes[self.shows]
        first = max(len(values) - self.last, 0)
        shown = first + spread(len(values) - first, _MOST_POINTS)
        means = trailing_means(values, self.mean_of)[shown]
        lines = [
            Line(numbers[shown], values[shown], "each episode", faint=True, colour=0),
            Line(numbers[shown], means, f"mean of {self.mean_of:,}", colour=0, marked=len(shown) == 1),
        ]
        caption = share_caption(len(shown), len(values) - first)
        across = Axis("Episode", whole=True)
        up = Axis(self.shows.capitalize(), least=1.0, limits=_without_outliers(values[shown], means))
        return Chart(lines, across, up, caption=caption, hint="Choose Run > Run Episodes to see it fill.")
