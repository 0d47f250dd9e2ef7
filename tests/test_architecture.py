"""What the import contracts cannot say."""

import ast
import graphlib
from pathlib import Path

ROOT = Path(__file__).parents[1]
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in (ROOT / "simgui").rglob("*.py")
}


def imports(node):
    """Also those inside functions, but not those for type checkers alone."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        yield from (name if (name := f"{node.module}.{alias.name}") in MODULES else node.module for alias in node.names)
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imports(child)


GRAPH = {name: set(imports(ast.parse(path.read_text("utf-8")))) for name, path in MODULES.items()}


def test_no_modules_import_each_other():
    assert set(graphlib.TopologicalSorter(GRAPH).static_order()) >= MODULES.keys()


def test_one_module_uses_what_is_private_to_numba():
    private = ("numba.core", "numba.np", "numba.cpython", "llvmlite")
    assert [name for name, used in GRAPH.items() if any(each.startswith(private) for each in used)] == [
        "simgui.numba_internals"
    ]
