"""The two sections of a `.net` file that hold a sweep: its settings, and what it found."""

from typing import Any

import numpy as np

from simgui.errors import InvalidValue
from simgui.experiments.plans import Findings, Plan, Sweep
from simgui.formats.packing import pack, unpack
from simgui.model.sections import Section

_ARRAYS = {"runs": "i", "values": "f", "network": "u"}
"""With the kind of their numbers."""


def write_results(findings: Findings | None) -> dict[str, Any]:
    if findings is None:
        return {}
    arrays: tuple[Any, ...] = findings.runs, findings.values, np.frombuffer(findings.network, np.uint8)
    problems = [{"run": run, "text": text} for run, text in sorted(findings.problems.items())]
    remarks = {"problems": problems, "cautions": list(findings.cautions)}
    return findings.plan.plain() | remarks | dict(zip(_ARRAYS, map(pack, arrays), strict=True))


def read_results(content: dict[str, Any]) -> Findings | None:
    if not content:
        return None
    runs, values, network = (_array(content.pop(name, None), name) for name in _ARRAYS)
    problems = _problems(content.pop("problems", []))
    if not isinstance(cautions := content.pop("cautions", []), list) or not all(isinstance(c, str) for c in cautions):
        raise InvalidValue("cautions", "should be a list of texts")
    plan = Plan(**content)
    if not len(runs) or runs.min() < 0 or runs.max() >= plan.total or (np.diff(runs) <= 0).any():
        raise InvalidValue("runs", f"should be rising numbers from 0 to {plan.total - 1:,}")
    if len(values) != len(runs) * len(plan.measures) or np.isinf(values).any():
        raise InvalidValue("values", "should hold a finite number for each run and measure")
    if not problems.keys() <= set(runs.tolist()):
        raise InvalidValue("problems", "should be about runs that are done")
    values = values.reshape(len(runs), -1)
    return Findings(plan, runs.astype(np.int64), values, problems, network.tobytes(), tuple(cautions))


def _array(text: Any, name: str) -> Any:
    if (array := unpack(text, name)).dtype.kind != _ARRAYS[name]:
        raise InvalidValue(name, "the packed data is damaged")
    return array


def _problems(lines: Any) -> dict[int, str]:
    problems = {}
    for line in lines if isinstance(lines, list) else [lines]:
        match line:
            case {"run": int(run), "text": str(text)}:
                problems[run] = text
            case _:
                raise InvalidValue("problems", 'should be a list of lines such as { run = 3, text = "diverged" }')
    return problems


SWEEP = Section("sweep", Sweep(), in_jobs=True)
RESULTS: Section[Findings | None] = Section("results", None, write_results, read_results, is_result=True)
