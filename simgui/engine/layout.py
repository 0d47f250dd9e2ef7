"""Arranges the neurons' rows so that each block is one stretch. The order follows from the model alone."""

import numpy as np

from simgui.engine.records import spans
from simgui.model import Model
from simgui.model.columns import distinct
from simgui.model.network import NOBODY

_LINE = 8


class Layout:
    """Rows go by stage; within a stage each group is together, and single neurons go by kind of rule."""

    def __init__(self, model: Model) -> None:
        neurons, groups = model.neurons, model.groups
        rules, which = distinct(neurons["rule"])
        keys = [rule.kernel_key() for rule in rules]
        kinds = {key: place for place, key in enumerate(sorted(set(keys)))}
        kind = np.array([kinds[key] for key in keys], np.int64)[which]
        spiking = np.array([rule.spikes for rule in rules], bool)[which]
        member = neurons["group"] != NOBODY
        stage = neurons["stage"].copy()
        stage[member] = groups.read("stage", neurons["group"][member])
        place = np.where(member, len(kinds) + neurons["group"], kind)
        # Groups that fill whole cache lines go first, so that they also start on one.
        whole = np.bincount(place)[place] % _LINE == 0
        place += np.where(member & whole, 0, place.max(initial=0) + 1)
        key = stage * (place.max(initial=0) + 1) + place
        order = neurons.arrange(key)

        self.stage_of, self.spiking = stage[order], spiking[order]
        self.blocks = spans(key[order] * len(kinds) + kind[order])
        """Stretches with one stage, group and kind of rule."""
        group_of = neurons["group"]
        self.groups = {int(group_of[span.start]): span for span in spans(group_of) if group_of[span.start] != NOBODY}

    @staticmethod
    def key(model: Model) -> object:
        return model.neurons.stamp("rule", "group", "stage"), model.groups.structure
