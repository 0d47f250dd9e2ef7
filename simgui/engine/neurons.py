"""Lowers blocks of neurons with a graded activation."""

import functools
import math
from typing import Any

import numpy as np

from simgui.engine.context import Context
from simgui.engine.records import Records, constants, parameters, records, spans
from simgui.engine.spiking import Spiking
from simgui.model import Model
from simgui.model.columns import Column, Floats, Ids, distinct, mapped
from simgui.model.state import INPUT_CURRENT
from simgui.rules import NeuronRule, RateRule
from simgui.rules.arrays import Parameters
from simgui.rules.base import clip, emit
from simgui.rules.kernel_tools import (
    LAST,
    NEGLIGIBLE,
    STEP,
    by_value,
    normal,
    row_of,
    select,
    set_row,
    uniform,
    vector_loop,
)
from simgui.rules.operators import Arithmetic, Kernel, copy, fill, operator
from simgui.rules.variables import State

_WORTH_COMPILING = 16
"""So many neurons get a kernel of their own if they are all alike."""


@operator(scratch="output")
def emit_outputs(activation: Floats, which: Ids, rules: Records, output: Floats) -> None:
    if len(rules) == 1:  # vector code
        p = by_value(rules[0])
        for i in range(len(activation)):
            output[i] = emit(activation[i], p)
    else:
        for i in range(len(activation)):
            output[i] = emit(activation[i], rules[which[i]])


@operator(adds="drive")
def add_noise(drive: Floats, noisy: Records, clock: Ids) -> None:
    for n in range(len(noisy)):
        one, step = noisy[n], clock[STEP]
        draw = math.sqrt(12.0) * (uniform(one.key, step) - 0.5) if one.even else normal(one.key, step)
        drive[one.row] += one.deviation * draw


@operator(writes="drive")
def draw_inputs(drive: Floats, keys: Column, clock: Ids) -> None:
    for i in range(len(drive)):
        drive[i] = uniform(keys[i], clock[STEP])


@operator(writes="kept")
def keep_input(drive: Floats, always: int, clock: Ids, kept: Floats) -> None:
    if always or clock[STEP] == clock[LAST]:
        for i in range(len(drive)):
            kept[i] = drive[i] + 0.0  # a negative input that was used up leaves -0, which a new program lacks


@functools.cache
def _without_state(activate: Arithmetic) -> Arithmetic:
    def advance(activation: float, state: State, net: float, p: Parameters) -> tuple[float, State]:
        return activate(activation, net, p), state

    return advance


@functools.cache
def _updater(advance: Arithmetic, alike: bool) -> Kernel:
    """If all are `alike`, with one rule, the loop runs as vector code, and drops the results of those skipped."""

    def update_one(
        i: Any, activation: Floats, variables: Any, drive: Floats, skipped: Column, which: Ids, rules: Records, p: Any
    ) -> None:
        before, state, net = activation[i], row_of(variables, i), drive[i]
        drive[i] = 0.0
        if alike or not skipped[i]:
            p = p if alike else rules[which[i]]
            value, changed = advance(before, state, net + p.bias, p)
            value = 0.0 if abs(value) < p.leak + NEGLIGIBLE else value - clip(value, -p.leak, p.leak)
            activation[i] = select(skipped[i], before, clip(value, p.lower, p.upper))
            set_row(variables, i, state if skipped[i] else changed)

    @operator(writes="activation variables drive")
    def update(
        activation: Floats, variables: tuple[Floats, ...], drive: Floats, skipped: Column, which: Ids, rules: Records
    ) -> None:
        shared = activation, variables, drive, skipped, which, rules, by_value(rules[0])
        vector_loop(update_one, len(activation), shared)

    return update


def rate_updater(rule: RateRule, alike: bool = False) -> Kernel:
    """The kernel that takes neurons of this kind through one step."""
    return _updater(rule.advance if rule.variables() else _without_state(rule.activate), alike)


@functools.singledispatch
def lower_block(rule: NeuronRule, context: Context, block: slice, spiking: Spiking) -> None:
    """Add the calls for a stretch of neurons whose rules have the `kernel_key` of this one."""
    spiking.lower(block) if rule.spikes else _lower_rate_block(context, block)


def _lower_rate_block(context: Context, block: slice) -> None:
    stage = context.stages[int(context.stage_of[block.start])]
    rules, which = distinct(context.model.neurons["rule"][block])
    if not context.model.preferences.decay:
        rules = [rule.without_decay() for rule in rules]
    rule, activation = rules[0], context.activation[block]
    if all(each.output == "activation" for each in rules):
        stage.emit.append((copy, (activation, context.output[block])))
    else:
        stage.emit.append((emit_outputs, (activation, which, parameters(RateRule, rules), context.output[block])))
    drive, settings = context.drive[block], parameters(type(rule), rules, **constants(rules, context.dt))
    if rule.draws:
        settings.bias[:] = 0.0
        stage.update.append((draw_inputs, (drive, context.keys(block), context.clock)))
    elif settings.noise.any():
        own = settings[which[rows := np.flatnonzero(settings.noise[which])]]
        noisy = records(row=rows, key=np.uint64(0), deviation=own.noise, even=own.noise_shape)
        context.keys(block.start + rows, into=noisy.key)
        stage.filter.append((add_noise, (drive, noisy, context.clock)))
    if not (rule.draws or rule.constants(context.dt)):
        context.biases.append((block, which, settings.bias))
    variables = tuple(context.column(variable.column)[block] for variable in rule.variables())
    if (skipped := context.held[block] | context.sensed[block]).all():  # no rule has anything to do
        stage.update.append((fill, (drive, 0.0)))
        return
    kernel = rate_updater(rule, len(rules) == 1 and len(skipped) >= _WORTH_COMPILING)
    for part, lane in context.lanes.parts(block):
        state = activation[part], tuple(values[part] for values in variables), drive[part]
        stage.update += context.lanes.in_lane([(kernel, (*state, skipped[part], which[part], settings))], lane)


def lower_input_current(context: Context) -> None:
    """Keep each stage's summed input: in every step if something reads it, and otherwise in the last of a run."""
    kept, observed = context.column(INPUT_CURRENT.column), context.observed[INPUT_CURRENT.column]
    for rows in spans(context.stage_of):
        arguments = context.drive[rows], int(context.may_stop or observed[rows].any()), context.clock, kept[rows]
        context.stages[int(context.stage_of[rows.start])].update.insert(0, (keep_input, arguments))


def outputs(model: Model, ids: Ids) -> Floats:
    """What these neurons' graded links carry now."""
    output = model.neurons.read("activation", ids)
    graded = mapped(model.neurons.read("rule", ids), lambda rule: isinstance(rule, RateRule), bool)
    rules, which = distinct(model.neurons.read("rule", ids[graded]))
    emitted = output[graded]
    emit_outputs(output[graded], which, parameters(RateRule, rules), emitted)
    output[graded] = emitted
    return output
