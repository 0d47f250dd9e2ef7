"""Lowers blocks of neurons with a graded activation."""

import functools
import math
from typing import Any

import numpy as np

from simgui.engine.context import Context
from simgui.engine.program import Kernel
from simgui.engine.records import Records, parameters, records
from simgui.model import Model
from simgui.model.columns import Column, Floats, Ids, distinct, mapped
from simgui.rules import RateRule
from simgui.rules.base import clip, emit
from simgui.rules.kernel_tools import NEGLIGIBLE, STEP, flushed, normal, uniform


def emit_outputs(activation: Floats, which: Ids, rules: Records, output: Floats) -> None:
    for i in range(len(activation)):
        output[i] = emit(activation[i], rules[which[i]])


def add_noise(drive: Floats, noisy: Records, clock: Ids) -> None:
    for n in range(len(noisy)):
        one, step = noisy[n], clock[STEP]
        draw = math.sqrt(12.0) * (uniform(one.key, step) - 0.5) if one.even else normal(one.key, step)
        drive[one.row] += one.deviation * draw


def draw_inputs(drive: Floats, keys: Column, clock: Ids) -> None:
    for i in range(len(drive)):
        drive[i] = uniform(keys[i], clock[STEP])


@functools.cache
def _adapter(adapt: Any) -> Kernel:
    def adjust(activation: Floats, drive: Floats, memory: Floats, which: Ids, rules: Records) -> None:
        for i in range(len(activation)):
            p = rules[which[i]]
            net, remembered = adapt(activation[i], drive[i] + p.bias, memory[i], p)
            drive[i], memory[i] = net - p.bias, flushed(remembered)

    return adjust


@functools.cache
def _updater(activate: Any) -> Kernel:
    def update(activation: Floats, drive: Floats, clamped: Column, sensed: Column, which: Ids, rules: Records) -> None:
        for i in range(len(activation)):
            if not (clamped[i] or sensed[i]):
                p = rules[which[i]]
                value = activate(activation[i], drive[i] + p.bias, p)
                value = 0.0 if abs(value) < p.leak + NEGLIGIBLE else value - clip(value, -p.leak, p.leak)
                activation[i] = clip(value, p.lower, p.upper)
            drive[i] = 0.0

    return update


def lower_rate_block(context: Context, block: slice) -> None:
    neurons, stage = context.model.neurons, context.stages[int(context.stage_of[block.start])]
    rules, which = distinct(neurons["rule"][block])
    if not context.model.preferences.decay:
        rules = [rule.without_decay() for rule in rules]
    rule, activation = type(rules[0]), context.activation[block]
    stage.emit.append((emit_outputs, (activation, which, parameters(RateRule, rules), context.output[block])))
    drive, settings = context.drive[block], parameters(rule, rules)
    if rule.draws:
        settings.bias[:] = 0.0
        stage.update.append((draw_inputs, (drive, context.model.keys(neurons["id"][block]), context.clock)))
    elif settings.noise.any():
        rows = np.flatnonzero(settings.noise[which])
        own, keys = settings[which[rows]], context.model.keys(neurons["id"][block][rows])
        noisy = records(row=rows, key=keys, deviation=own.noise, even=own.noise_shape)
        stage.filter.append((add_noise, (drive, noisy, context.clock)))
    if any(each.adapts() for each in rules):
        memory = context.state("adaptation")[block]
        stage.update.append((_adapter(rule.adapt), (activation, drive, memory, which, settings)))
    state = (activation, drive, context.held[block], context.sensed[block])
    stage.update.append((_updater(rule.activate), (*state, which, settings)))


def outputs(model: Model, ids: Ids) -> Floats:
    """What these neurons' graded links carry now."""
    output = model.neurons.read("activation", ids)
    graded = mapped(model.neurons.read("rule", ids), lambda rule: not rule.spikes, bool)
    rules, which = distinct(model.neurons.read("rule", ids[graded]))
    emitted = output[graded]
    emit_outputs(output[graded], which, parameters(RateRule, rules), emitted)
    output[graded] = emitted
    return output
