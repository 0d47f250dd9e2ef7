"""The arithmetic of spike statistics. Times are whole steps, so that no bin holds more of them than another."""

import math
from typing import NamedTuple

import numpy as np
lazy from scipy import signal, sparse, special

from simgui.model.columns import Floats, Ids

_LONGEST_SEGMENT = 2**14
_PADDING = 4
_MOST_OWN_PAIRS = 20_000_000


def bin_steps(dt: float, seconds: float) -> int:
    """The steps in a bin of about so many seconds, which are at least one."""
    return max(round(seconds / dt), 1)


class Trains(NamedTuple):
    """The spikes of `size` neurons during `length` steps. `steps` rise, and count from 0."""

    steps: Ids
    neurons: Ids
    size: int
    length: int

    def by_neuron(self) -> tuple[Ids, Ids]:
        """Steps and neurons, ordered by neuron and then by step."""
        order = np.argsort(self.neurons.astype(np.uint16) if self.size <= 2**16 else self.neurons, kind="stable")
        return self.steps[order], self.neurons[order]

    def intervals(self) -> tuple[Ids, Ids]:
        """The steps from each spike to the same neuron's next, and that neuron."""
        steps, neurons = self.by_neuron()
        same = neurons[1:] == neurons[:-1]
        return np.diff(steps)[same], neurons[1:][same]

    def cv(self) -> float:
        """The intervals' standard deviation over their mean, averaged over the neurons that have two or more."""
        intervals, neurons = self.intervals()
        counts = np.bincount(neurons)
        means = np.bincount(neurons, intervals) / counts.clip(1)
        squares, able = np.bincount(neurons, (intervals - means[neurons]) ** 2), counts > 1
        return _mean(np.sqrt(squares[able] / (counts[able] - 1)) / means[able])

    def fano(self, window: int) -> float:
        """The variance over the mean of a neuron's counts in windows of so many steps, averaged over neurons."""
        _, means, variances = self._counts(window)
        return _mean(variances[means > 0] / means[means > 0])

    def correlation(self, window: int) -> float:
        """Pearson's correlation of two neurons' counts in such windows, averaged over all pairs whose counts vary."""
        counts, _, variances = self._counts(window)
        if (able := np.count_nonzero(varies := variances > 1e-9)) < 2:
            return math.nan
        # The variance of the sum of all standard scores holds each pair's correlation twice.
        summed = np.where(varies, variances.clip(1e-9) ** -0.5, 0.0) @ counts
        return float((summed.var(ddof=1) - able) / (able * (able - 1)))

    def binned(self, width: int) -> Floats:
        """All neurons' spikes in each whole bin of so many steps."""
        bins = self.length // width
        return np.bincount(self.steps // width, minlength=bins)[:bins].astype(float)

    def own_pairs(self, width: int, lags: int) -> Floats | None:
        """How many ordered pairs of one neuron's spikes lie -`lags` to `lags` bins apart, or None if too many do."""
        steps, neurons = self.by_neuron()
        whole = steps < self.length // width * width
        bins = steps[whole] // width + neurons[whole] * (self.length + lags + 1)
        later, firsts, seen = np.zeros(lags + 1), np.arange(len(bins)), 0
        for ahead in range(1, len(bins)):
            firsts = firsts[firsts < len(bins) - ahead]
            gaps = bins[firsts + ahead] - bins[firsts]
            if not len(firsts := firsts[gaps <= lags]):
                break
            if (seen := seen + len(firsts)) > _MOST_OWN_PAIRS:
                return None
            later += np.bincount(gaps[gaps <= lags], minlength=lags + 1)
        return np.concatenate([later[:0:-1], [2 * later[0]], later[1:]])

    def _counts(self, window: int) -> tuple[sparse.csr_array, Floats, Floats]:
        """Neurons by whole windows, with each neuron's mean and variance. These are 0 with under two windows."""
        windows = self.length // window
        whole = self.steps < (windows * window if windows > 1 else 0)
        places = self.neurons[whole], self.steps[whole] // window
        counts = sparse.csr_array((np.ones(len(places[0])), places), (self.size, max(windows, 2)))
        windows, means = counts.shape[1], counts.sum(axis=1) / counts.shape[1]
        return counts, means, ((counts**2).sum(axis=1) - windows * means**2).clip(0) / (windows - 1)


def _mean(values: Floats) -> float:
    return float(values.mean()) if len(values) else math.nan


def coincidences(first: Floats, second: Floats, lags: int) -> Floats:
    """For each lag from -`lags` to `lags` bins, the pairs in which the second's spike comes so much later."""
    middle = len(first) - 1
    return signal.correlate(second, first, method="fft")[middle - lags : middle + lags + 1].round()


class Spectrum(NamedTuple):
    """Power for each hertz, at frequencies in hertz, as the mean of so many segments."""

    frequencies: Floats
    power: Floats
    segments: int

    @classmethod
    def of(cls, values: Floats, interval: float) -> Spectrum:
        """By Welch's method, from at least 16 samples that are `interval` seconds apart."""
        length = min(len(values) // 4, _LONGEST_SEGMENT)
        frequencies, power = signal.welch(values, 1 / interval, nperseg=length, nfft=_PADDING * length)
        return cls(frequencies, power * (np.ptp(values) > 0), len(values) // length)

    def peak(self) -> float:
        """The frequency of the strongest rhythm, or 0 if none stands out from the noise.

        Of peaks that are about equally high it takes the first, since the harmonics of sharp pulses are.
        """
        power = self.power
        tops = 1 + np.flatnonzero((power[1:-1] > power[:-2]) & (power[1:-1] >= power[2:]))
        # A drift has its power at the start, and side lobes between the frequencies that there are without padding.
        rises = np.concatenate([[False, False], np.diff(power[::_PADDING])[1:] > 0, [False]])
        if not len(tops := tops[(tops > 1.5 * _PADDING) & (rises[tops // _PADDING] | rises[tops // _PADDING + 1])]):
            return 0.0
        top = tops[np.argmax(power[tops] >= 0.8 * power[tops].max())]
        # White noise would pass this level once in a thousand spectra.
        chance = special.gammainccinv(self.segments, 0.001 / len(power)) / special.gammainccinv(self.segments, 0.5)
        if power[top] <= chance * max(np.median(power), power[:top].min() if top > 3 * _PADDING else 0):
            return 0.0
        before, at, after = np.log(power[top - 1 : top + 2].clip(1e-300))
        return float((top + 0.5 * (before - after) / (before - 2 * at + after)) * self.frequencies[1])


def strongest_rhythm(values: Floats, interval: float, spectrum: Spectrum | None = None) -> float:
    """As `Spectrum.peak`, also for a rhythm that is too slow for one segment. `spectrum` is theirs, if it is known."""
    spectrum, width = spectrum or Spectrum.of(values, interval), min(-(-len(values) // (4 * _LONGEST_SEGMENT)), 256)
    if width > 1 and spectrum.power.argmax() < 4 * _PADDING:
        means = values[: len(values) // width * width].reshape(-1, width).mean(axis=1)
        if 0 < (slow := strongest_rhythm(means, width * interval)) < spectrum.frequencies[5 * _PADDING]:
            return slow
    return spectrum.peak()
