"""Writes the loop that makes some assignments for many links."""

from simgui.equations.codegen import SLOW, Code, indented
from simgui.equations.synapse import POST, PRE, is_of_neuron
from simgui.equations.terms import DRAWS, UNITY, Term, Terms, linear_form, names_in, ordered, replaced, variable

BATCH = 128
_SLOT = "_slot_"


class LinkCode(Code):
    """In its loops `k` is a link's place. The slots share one buffer, so the compiler knows that none overlap."""

    def __init__(self) -> None:
        super().__init__(_index_of)
        self.slot_count = 0

    def slot(self) -> str:
        self.slot_count += 1
        return f"{_SLOT}{self.slot_count - 1}"

    def item(self, name: str) -> str:
        if name.startswith(_SLOT):
            return f"buffer[{int(name.removeprefix(_SLOT)) * BATCH} + n]"
        return super().item(name)


def _index_of(name: str) -> str:
    return (
        "sources[k]"
        if name.startswith(PRE)
        else "targets[k]"
        if name.startswith(POST)
        else "0"
        if name == "reward"
        else "k"
    )


def increment(name: str, term: Term) -> Term | None:
    """What assigning the term adds to that variable, if that is all it does."""
    form = linear_form(term, [name])
    return form[""] if form and form.get(name) is UNITY else None


def link_loop(assignments: Terms, listed: bool) -> tuple[LinkCode, list[str]]:
    """For the first `count[0]` links, or for so many of those `listed`.

    Costly arithmetic is done in batches, as vector code, unless one link's result depends on another's.
    """
    code = LinkCode()
    place = "k = listed[np.uint64(low + n)]" if listed else "k = np.uint64(low + n)"
    amounts = {name: increment(name, term) if is_of_neuron(name) else term for name, term in assignments.items()}
    known = {name: term for name, term in amounts.items() if term}
    changed = {name.partition(".")[2] for name in assignments if is_of_neuron(name)}
    read = {name.partition(".")[2] for name in names_in(*known.values())}
    parts = ordered(known.values(), lambda term: term.fixed)
    if len(known) < len(amounts) or changed & read or not any(each.op in SLOW and not each.fixed for each in parts):
        loops = [[place, *code.lines(assignments, "keys[k]")]]
    else:
        inputs = {each: code.slot() for each in parts if each.op in ("variable", *DRAWS) and each.value != "_step"}
        outputs = {name: code.slot() for name in known}
        results = replaced(known, {term: variable(slot) for term, slot in inputs.items()})
        stored = {name: variable(slot) for name, slot in outputs.items()}
        loops = [
            [place, *code.lines({slot: term for term, slot in inputs.items()}, "keys[k]")],
            code.lines({outputs[name]: term for name, term in results.items()}),
            [
                place,
                *code.lines(
                    {name: variable(name) + new if is_of_neuron(name) else new for name, new in stored.items()}
                ),
            ],
        ]
    body = [f"for low in range(0, count[0], {BATCH}):", f"    size = min(count[0] - low, {BATCH})"]
    for loop in loops:
        body += indented(["for n in range(size):", *indented(loop)])
    return code, body
