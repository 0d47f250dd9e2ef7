"""Messages and progress, for the person at the terminal."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager

_PATIENCE = 0.5  # seconds before a bar is worth drawing


def printable(text: str) -> str:
    """One line that cannot steer the terminal, whatever a file or a name held."""
    return "".join(char if char.isprintable() else " " if char.isspace() else "?" for char in text)


def tell(message: str) -> None:
    print(f"simgui: {printable(message)}", file=sys.stderr)


def tell_cautions(cautions: Iterable[str]) -> None:
    for caution in cautions:
        tell(f"caution: {caution}")


@contextmanager
def progress(title: str, total: int | None, *, wanted: bool = True) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with the amount done. Without a total, the bar only shows that work goes on."""
    started, bar = time.monotonic(), None
    with ExitStack() as stack:

        def show(done: int) -> None:
            nonlocal bar
            if bar is None and wanted and sys.stderr.isatty() and (not total or time.monotonic() - started > _PATIENCE):
                from rich.console import Console
                from rich.progress import Progress

                bar = stack.enter_context(Progress(console=Console(stderr=True), transient=True, redirect_stdout=False))
                bar.add_task(title, total=total, completed=done)
            if bar is not None:
                bar.update(bar.task_ids[0], completed=done)

        show(0)
        yield show
