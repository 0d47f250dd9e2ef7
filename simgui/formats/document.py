"""What a reader returns."""

from dataclasses import dataclass, field
from pathlib import Path

from simgui.model import Model


@dataclass
class Document:
    model: Model
    has_network: bool = True
    has_world: bool = True
    imported: bool = False
    """It came from another program's format, so saving must never replace it."""
    report: list[str] = field(default_factory=list)
    """What an import approximated or left out, one sentence each."""
    path: Path | None = None
    """Where it was read from; None for a bundled example."""
    title: str = ""
    parts: list[Path] = field(default_factory=list)
    """The other files that it was put together from."""
    digest: str | None = None
    """Of the file's bytes, taken before they were read."""
