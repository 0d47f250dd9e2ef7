"""Which state variables the rows of a table have, and how they follow a change of rule."""

from collections.abc import Container, Iterable, Sequence

import numpy as np

from simgui.errors import InvalidValue, suggest
from simgui.model.columns import Column, Columns, Ids, distinct, unique
from simgui.model.matrix import Matrix
from simgui.model.model import Model
from simgui.model.table import START, Table
from simgui.rules import NeuronRule
from simgui.rules.variables import STATE, Stateful, Variable

INPUT_CURRENT = Variable(
    "input_current",
    help="What graded links, stimuli and sensors brought in the last step.",
    derived=True,
    column=STATE + "input_current",
)


def timed_name(stem: str, seconds: float) -> str:
    """The name of one of the engine's own variables, of which there is one for each time constant."""
    return f"{stem}_{seconds:.9g}".replace(".", "_").replace("+", "")


def trace_name(tau: float, nearest: bool, delay: float = 0.0) -> str:
    """That of a spike-timing trace, as it stands at the far end of a link with this delay. Both are in seconds."""
    name = timed_name("latest" if nearest else "trace", tau)
    return timed_name(f"{name}_after", delay) if delay else name


def shared_variables(declarations: Iterable[Stateful | None]) -> dict[str, Variable]:
    """By name, those that all of them have."""
    each = [{variable.name: variable for variable in own.variables()} if own else {} for own in declarations]
    first, *others = each or [{}]
    return {name: variable for name, variable in first.items() if all(name in other for other in others)}


def neuron_variables(model: Model, rules: Sequence[NeuronRule]) -> dict[str, Variable]:
    """By name, those that neurons with these rules all have: their rules', then the engine's currents and traces."""
    of_engine = [INPUT_CURRENT]
    if rules and all(rule.spikes for rule in rules):
        of_engine += model.cached("synaptic variables", _links_stamp(model), lambda: _synaptic_variables(model))
    declared = shared_variables(rules)
    return declared | {variable.name: variable for variable in of_engine if variable.name not in declared}


def variable_names(model: Model) -> list[str]:
    """Those of all the live fields and state variables that anything in the model has."""
    columns = [model.neurons["rule"], model.groups["role"], model.episode["environment"]]
    columns += [table[field] for table in (model.links, model.projections) for field in model.links.stateful]
    declared = [each for column in columns for own in distinct(column)[0] if own for each in own.variables()]
    live = [name for table in model.tables.values() for name in table.live]
    return [*live, "v", *(variable.name for variable in (*declared, INPUT_CURRENT, *_synaptic_variables(model)))]


def port_of(rules: Sequence[NeuronRule], name: str) -> Variable:
    """The variable of that name to which links may deliver, which all these rules must declare."""
    ports = {name: each for name, each in shared_variables(rules).items() if each.port}
    if name not in ports:
        raise InvalidValue("port", f"the targets have no port '{name}'; {suggest(name, ports)}")
    return ports[name]


def after_change(table: Table, ids: Ids, field: str, before: Column) -> Columns:
    """The state columns that must be written once these rows have new declarations in `field`, for those `before`.

    A variable that the same kind still declares in the same unit keeps its value, unless that was merely its old start.
    """
    (olds, old_of), (news, new_of) = distinct(before), distinct(table.read(field, ids))
    pairs, columns = old_of * len(news) + new_of, Columns()

    def values_of(column: str) -> Column:
        return columns.setdefault(column, table.read_state(column, ids))

    for pair in unique(pairs).tolist():
        old, new = olds[pair // len(news)], news[pair % len(news)]
        was, now = _starts(old), _starts(new)
        same_kind = old and new and old.kind == new.kind
        units = [{each.column: each.unit for each in own.variables()} if same_kind else {} for own in (old, new)]
        if same_kind and was == now and units[0] == units[1]:
            continue
        lasting = {column for column, _ in units[0].items() & units[1].items()}
        for column in was.keys() | now.keys():
            for values in (values_of(column), values_of(START + column)):
                kept = values != was[column] if column in lasting else False
                values[(pairs == pair) & ~np.asarray(kept)] = now.get(column, 0.0)
    return columns


def links_after_change(links: Matrix, old: Stateful | None, new: Stateful | None, others: Container[str]) -> Matrix:
    """As `after_change`, for a projection's links. `others` are the columns that its other declarations have."""
    was, now = _starts(old), _starts(new) if type(old) is type(new) else {}

    def kept(state: dict[str, Column]) -> dict[str, Column]:
        shared = state.keys() & was.keys() & now.keys()
        return {column: np.where(state[column] == was[column], now[column], state[column]) for column in shared}

    # The engine's own columns, such as the time of the last spike, go with the variables that they time.
    own = [
        {column: state[column] for column in state.keys() - was.keys() if now or not was or column in others}
        for state in (links.state, links.state_start)
    ]
    return Matrix(
        links.wires, links.weights, links.learned_from, own[0] | kept(links.state), own[1] | kept(links.state_start)
    )


def _starts(declaration: Stateful | None) -> dict[str, float]:
    variables = declaration.variables() if declaration else ()
    return {variable.column: variable.start for variable in variables if variable.column.startswith(STATE)}


def _links_stamp(model: Model) -> int:
    return max(table.stamp("synapse", "learning") for table in (model.links, model.projections))


def _synaptic_variables(model: Model) -> list[Variable]:
    tables = model.links, model.projections
    synapses = unique(np.concatenate([table["synapse"][table["synapse"] > 0] for table in tables])).tolist()
    rules = [rule for table in tables for rule in table.different("learning") if rule and rule.on_spikes]
    traces = sorted({(tau, rule.nearest) for rule in rules for tau in (rule.tau_plus, rule.tau_minus)})
    currents = [
        Variable(
            f"synaptic_current_{_milliseconds(tau)}",
            help=f"The current from spikes through synapses of {tau:g} s.",
            column=STATE + timed_name("synapse", tau),
        )
        for tau in synapses
    ]
    return currents + [
        Variable(
            f"{'nearest_' * nearest}trace_{_milliseconds(tau)}",
            help=f"Rises at each spike and fades over {tau:g} s. Spike-timing rules learn from it.",
            column=STATE + trace_name(tau, nearest),
        )
        for tau, nearest in traces
    ]


def _milliseconds(seconds: float) -> str:
    return np.format_float_positional(seconds * 1000, 9, trim="-").replace(".", "_") + "ms"
