"""Writes the loop that makes some assignments for many links."""

from simgui.equations.codegen import SLOW, Code, in_batches
from simgui.equations.synapse import PRE, is_of_neuron
from simgui.equations.terms import UNITY, Term, Terms, linear_form, names_in, ordered


def _index_of(name: str) -> str:
    if is_of_neuron(name):
        return "sources[k]" if name.startswith(PRE) else "targets[k]"
    return "0" if name == "reward" else "k"


def increment(name: str, term: Term) -> Term | None:
    """What assigning the term adds to that variable, if that is all it does."""
    form = linear_form(term, [name])
    return form[""] if form and form.get(name) is UNITY else None


def link_loop(assignments: Terms, listed: bool) -> tuple[Code, list[str]]:
    """For the first `count[0]` links, or for so many of those `listed`.

    Costly arithmetic is done in batches, as vector code, unless one link's result depends on another's.
    """
    code = Code(_index_of)
    place = "k = listed[np.uint64(low + n)]" if listed else "k = np.uint64(low + n)"
    amounts = {name: increment(name, term) if is_of_neuron(name) else term for name, term in assignments.items()}
    known = {name: term for name, term in amounts.items() if term}
    changed = {name.partition(".")[2] for name in assignments if is_of_neuron(name)}
    read = {name.partition(".")[2] for name in names_in(*known.values())}
    parts = ordered(known.values(), lambda term: term.fixed)
    if len(known) < len(amounts) or changed & read or not any(each.op in SLOW and not each.fixed for each in parts):
        loops = [[place, *code.lines(assignments, "keys[k]")]]
    else:
        loops = code.packed(known, place, "keys[k]", added=[name for name in known if is_of_neuron(name)])
    return code, in_batches(loops, "count[0]")
